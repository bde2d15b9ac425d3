import type { Tool } from '../../manifest/tool.js';
import { byId, element, part } from '../../view/page/dom.js';
import type { CallAnswer } from '../api.js';
import { clearAnswer, showAnswer } from './answer.js';
import type { Client } from './client.js';

interface Property {
  readonly type?: string | string[];
  readonly enum?: unknown[];
  readonly format?: string;
  readonly description?: string;
  readonly default?: unknown;
}

const isText = ({ type }: Property): boolean => [type].flat().includes('string');

const textOf = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

function fieldFor(name: string, property: Property, required: boolean): HTMLElement {
  const choices = property.enum ?? (property.type === 'boolean' ? [true, false] : undefined);
  const type =
    property.format === 'date' ? 'date' : property.type === 'integer' || property.type === 'number' ? 'number' : 'text';
  const fallback = textOf(property.default) || (property.type === 'array' || property.type === 'object' ? 'JSON' : '');
  const control = choices
    ? element(
        'select',
        { name, required },
        element('option', { value: '' }, fallback && `(${fallback})`),
        ...choices.map((choice) => element('option', {}, textOf(choice))),
      )
    : element('input', { name, required, type, step: 'any', placeholder: fallback });
  return element(
    'label',
    {},
    element('code', {}, name),
    control,
    element('small', { className: 'muted' }, property.description),
  );
}

/** What is not JSON is sent as it is, and the server says what it wanted. */
function valueOf(text: string, property: Property): unknown {
  try {
    return isText(property) || property.enum?.includes(text) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

/** Returns the function that gives the form its tools. What was typed outlives an edit of its tool. */
export function startCallForm(client: Client, onCalled: () => void): (tools: readonly Tool[]) => void {
  const form = byId('call', HTMLFormElement);
  const picker = byId('tool', HTMLSelectElement);
  let running: { readonly request: string; readonly control: AbortController } | undefined;
  let known: readonly Tool[] = [];
  let shown: Tool | undefined;
  const chosen = (): Tool | undefined => known.find(({ name }) => name === picker.value);
  const properties = (): [string, Property][] => Object.entries(chosen()?.inputSchema.properties ?? {});

  /** The server stops a call whose request is dropped. */
  function dropCall(progress?: string): void {
    running?.control.abort();
    running = undefined;
    clearAnswer(progress);
  }

  function showFields(): void {
    const tool = chosen();
    if (JSON.stringify(tool) === JSON.stringify(shown) && tool) return;
    const typed = tool?.name === shown?.name ? new FormData(form) : new FormData();
    const focused = document.activeElement?.closest('#fields [name]')?.getAttribute('name');
    shown = tool;
    dropCall();
    const { required = [] } = (tool?.inputSchema ?? {}) as { required?: string[] };
    part('description').textContent = tool?.description ?? 'No ability is on.';
    part('fields').replaceChildren(
      ...properties().map(([name, property]) => fieldFor(name, property, required.includes(name))),
    );
    for (const field of part('fields').querySelectorAll<HTMLInputElement | HTMLSelectElement>('[name]')) {
      field.value = (typed.get(field.name) as string | null) ?? '';
      if (field.name === focused) field.focus({ preventScroll: true });
    }
  }

  async function call(): Promise<void> {
    const typed = new FormData(form);
    const given = properties().flatMap(([name, property]) =>
      typed.get(name) ? [[name, valueOf(typed.get(name) as string, property)]] : [],
    );
    const body = { tool: picker.value, input: Object.fromEntries(given) };
    const own = { request: JSON.stringify(body), control: new AbortController() };
    // A double click is one call.
    if (own.request === running?.request) return;
    dropCall('Calling…');
    running = own;
    const answer = await client<CallAnswer>('call', body, own.control.signal).catch((error: Error): CallAnswer => ({
      isError: true,
      body: { message: error.message },
    }));
    if (own !== running) return;
    running = undefined;
    showAnswer(answer);
    onCalled();
  }

  picker.addEventListener('change', showFields);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void call();
  });
  return (tools) => {
    // The chosen tool stays while an edit has withdrawn it, and a call then says why it is off.
    const withdrawn = tools.some(({ name }) => name === shown?.name) ? undefined : shown;
    known = withdrawn ? [...tools, withdrawn] : tools;
    const optionFor = (tool: Tool): HTMLElement =>
      element(
        'option',
        { value: tool.name, selected: tool.name === shown?.name },
        tool === withdrawn ? `${tool.name} (not offered now)` : tool.name,
      );
    picker.replaceChildren(...known.map(optionFor));
    showFields();
  };
}
