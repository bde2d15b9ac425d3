// Runs in the browser: a chat that frames the viewer through the extension's own bridge.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

/** What the specification has a host enforce when a resource names no domain. */
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'none'";

async function frame(html: string, hostContext: any, capabilities: any) {
  const iframe = document.createElement('iframe');
  iframe.setAttribute('sandbox', 'allow-scripts');
  iframe.style.cssText = 'width: 100%; border: 0; display: block';
  document.body.replaceChildren(iframe);
  document.body.style.margin = '0';
  const bridge = new AppBridge(null, { name: 'test', version: '1' }, capabilities, { hostContext });
  const saved: any[] = [];
  bridge.ondownloadfile = async ({ contents }) => {
    saved.push(...contents);
    return {};
  };
  bridge.onsizechange = ({ height }) => (iframe.style.height = `${height}px`);
  const ready = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(iframe.contentWindow!, iframe.contentWindow!));
  iframe.srcdoc = html.replace('<head>', `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
  await ready;
  await bridge.sendToolInput({ arguments: {} });
  Object.assign(window, { bridge, saved });
}

Object.assign(window, { frame });
