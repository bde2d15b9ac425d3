// The viewer as an MCP App.
import type { McpUiHostContext } from '@modelcontextprotocol/ext-apps';
import { isObject, tryParseJson, valueAt, type JsonObject } from '../../diagnostics/json.js';
import type { Drawing } from '../../manifest/drawing.js';
import { DRAWING_KEY } from '../protocol.js';
import { element, part } from './dom.js';
import { connectToHost } from './host.js';
import type { Save } from './tables.js';
import { drawFailure, drawResult } from './viewer.js';

const viewer = part('viewer');

/** The host's fonts are left out, since they would come from the network. */
function onContext({ theme, styles, containerDimensions: room, safeAreaInsets: insets }: McpUiHostContext): void {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value ?? null);
  if (room) {
    const most = 'height' in room ? room.height : room.maxHeight;
    document.body.style.maxHeight = most ? `${most}px` : '';
  }
  if (insets) viewer.style.margin = `${insets.top}px ${insets.right}px ${insets.bottom}px ${insets.left}px`;
}

function onResult(result: JsonObject, save: Save): void {
  const text = valueAt(result, ['content', 0, 'text']);
  const data = result.structuredContent ?? (typeof text === 'string' ? (tryParseJson(text) ?? text) : undefined);
  const drawing = (valueAt(result, ['_meta', DRAWING_KEY]) ?? { title: '', view: {} }) as Drawing;
  viewer.replaceChildren(
    ...(result.isError || !isObject(data) ? [drawFailure(data)] : drawResult(data, drawing, save)),
  );
}

void connectToHost({
  onContext,
  onResult,
  onCancelled: () => viewer.replaceChildren(element('p', { className: 'empty' }, 'The call was cancelled.')),
});
