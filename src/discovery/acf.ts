// The definitions of Advanced Custom Fields, which are posts, go in. Out come the fields that a post type or the users have.
import type { Scope } from '../model/scope.js';
import { decoded } from '../model/values.js';
import {
  entriesOf,
  isMap,
  isTruthy,
  maybeUnserialize,
  textOf,
  textsOf,
  type PhpData,
} from '../wordpress/php-serialized.js';
import { identifier, sql } from '../wordpress/sql.js';
import type { Field } from './field.js';

type Settings = ReadonlyMap<string, PhpData>;

interface Definition {
  readonly id: number;
  readonly parentId: number;
  readonly kind: string;
  readonly isActive: boolean;
  /** Such as field_5f3a…. */
  readonly key: string;
  readonly name: string;
  readonly label: string;
  readonly settings: Settings;
}

export interface Definitions {
  /** `references` has, for each `_NAME` key in use, the field that it names. With no post types, it is asked for the users. */
  fieldsOf(postTypes: readonly string[], references: ReadonlyMap<string, string>): Field[];
  /** Whether ACF made this post type, and made it public. */
  isPublic(postType: string): boolean;
}

const MAX_DEFINITIONS = 20_000;
const MAX_SETTINGS = 100_000;
/** Clones can name each other, and so multiply without end. */
const MAX_FIELDS = 5000;

type Shape = Omit<Field, 'key'>;

const isOn = (settings: Settings, ...names: string[]): boolean => names.some((name) => isTruthy(settings.get(name)));

/** A select can have its choices under headings. */
const choicesIn = (data: PhpData | undefined): [string, string][] =>
  [...entriesOf(data)].flatMap(([value, label]) => (isMap(label) ? choicesIn(label) : [[value, textOf(label)]]));

/** Where people may add a choice, what they typed joins the definition. */
const choice = (settings: Settings, isMany = isOn(settings, 'multiple')): Shape => ({
  type: isMany ? 'list' : 'text',
  choices: isOn(
    settings,
    'other_choice',
    'save_other_choice',
    'allow_custom',
    'save_custom',
    'create_options',
    'save_options',
  )
    ? undefined
    : new Map(choicesIn(settings.get('choices'))),
});

const ids = (target: Field['target'], isMany: boolean): Shape => ({ type: isMany ? 'list' : 'integer', target });

const posts = (settings: Settings): Field['target'] => {
  const types = settings.get('post_type');
  return { postTypes: (isMap(types) ? textsOf(types) : [textOf(types)]).filter(Boolean) };
};

const FILES = { postTypes: ['attachment'] };

/** How each type stores its value. Any other, such as a link or a map, is text. */
const SHAPES = new Map<string, (settings: Settings) => Shape>(
  Object.entries({
    number: () => ({ type: 'number' }),
    range: () => ({ type: 'number' }),
    true_false: () => ({ type: 'boolean' }),
    date_picker: () => ({ type: 'day' }),
    date_time_picker: () => ({ type: 'time', stored: 'local' }),
    wysiwyg: () => ({ type: 'prose' }),
    password: () => ({ isSecret: true }),
    select: (settings) => choice(settings),
    radio: (settings) => choice(settings, false),
    button_group: (settings) => choice(settings, false),
    checkbox: (settings) => choice(settings, true),
    image: () => ids(FILES, false),
    file: () => ids(FILES, false),
    gallery: () => ids(FILES, true),
    post_object: (settings) => ids(posts(settings), isOn(settings, 'multiple')),
    relationship: (settings) => ids(posts(settings), true),
    // It holds a post's id, or an archive's address.
    page_link: (settings) => ({ type: isOn(settings, 'multiple') ? 'list' : 'text' }),
    user: (settings) => ids({ relation: 'site.users' }, isOn(settings, 'multiple')),
    taxonomy: (settings) =>
      ids(
        { relation: ['category', 'post_tag'].includes(textOf(settings.get('taxonomy'))) ? 'site.terms' : undefined },
        !['radio', 'select'].includes(textOf(settings.get('field_type'))),
      ),
  } satisfies Record<string, (settings: Settings) => Shape>),
);

const WITHOUT_VALUE = ['tab', 'accordion', 'message', 'separator', 'output'];

/** Two groups, or two layouts of a flexible field, can use one name for different things. */
const merged = (fields: readonly Field[]): Field[] =>
  [...Map.groupBy(fields, ({ key }) => key.toLowerCase()).values()].map((all) => {
    const [first] = all as [Field];
    const isSecret = all.some((one) => one.isSecret);
    const shapeOf = ({ type, target }: Field): string => JSON.stringify([type, target]);
    if (all.some((one) => shapeOf(one) !== shapeOf(first))) return { key: first.key, type: 'text', isSecret };
    const choices = all.every((one) => one.choices)
      ? new Map(all.flatMap((one) => [...(one.choices ?? [])]))
      : undefined;
    return { ...first, choices, isSecret };
  });

/** Only a rule that names the owner is followed. A group that goes by a template or a category is known by its values. */
function isPlacedOn({ settings }: Definition, postTypes: readonly string[]): boolean {
  const rules = [...entriesOf(settings.get('location')).values()].flatMap((all) => [...entriesOf(all).values()]);
  return rules.map(entriesOf).some((rule) => {
    const [param, operator, value] = ['param', 'operator', 'value'].map((key) => textOf(rule.get(key)));
    return postTypes.length === 0
      ? param === 'user_form' || param === 'user_role'
      : param === 'post_type' && operator === '==' && postTypes.includes(value ?? '');
  });
}

export async function readDefinitions({ rows, table }: Scope): Promise<Definitions> {
  const found = await rows<Omit<Definition, 'settings' | 'isActive'> & { settings: string; status: string }>(sql`
    SELECT ID AS id, post_parent AS parentId, post_type AS kind, post_status AS status, post_name AS ${identifier('key')},
      post_excerpt AS name, post_title AS label, LEFT(post_content, ${MAX_SETTINGS}) AS settings
    FROM ${table('posts')}
    WHERE post_type IN ('acf-field', 'acf-field-group', 'acf-post-type') AND post_status IN ('publish', 'acf-disabled')
    ORDER BY menu_order, ID LIMIT ${MAX_DEFINITIONS}`);
  const all = found.map((row): Definition => ({
    ...row,
    isActive: row.status === 'publish',
    label: decoded(row.label),
    settings: entriesOf(maybeUnserialize(row.settings)),
  }));
  const [byKey, byParent] = [new Map(all.map((one) => [one.key, one])), Map.groupBy(all, ({ parentId }) => parentId)];
  const childrenOf = ({ id }: Definition): Definition[] => byParent.get(id) ?? [];
  const active = (kind: string): Definition[] => all.filter((one) => one.kind === kind && one.isActive);

  function flattened(group: Definition): Field[] {
    let room = MAX_FIELDS;
    function fieldsIn(definition: Definition, trail: readonly Definition[]): Field[] {
      const { name: key, label, settings, kind } = definition;
      const type = textOf(settings.get('type'));
      if (trail.includes(definition) || room-- <= 0 || WITHOUT_VALUE.includes(type)) return [];
      const within = (parts = childrenOf(definition)): Field[] =>
        parts.flatMap((part) => fieldsIn(part, [...trail, definition]));
      const prefixed = (fields: Field[]): Field[] =>
        fields.map((one) => ({ ...one, key: `${key}_${one.key}`, label: `${label}: ${one.label}` }));
      if (kind === 'acf-field-group') return within();
      if (type === 'clone') {
        const cloned = within(textsOf(settings.get('clone')).flatMap((other) => byKey.get(other) ?? []));
        return isOn(settings, 'prefix_name') ? prefixed(cloned) : cloned;
      }
      if (key === '') return [];
      if (type === 'group') return prefixed(within());
      if (type === 'repeater') return [{ key, label, type: 'integer', inner: merged(within()) }];
      if (type !== 'flexible_content') return [{ key, label, ...(SHAPES.get(type)?.(settings) ?? { type: 'text' }) }];
      const layouts = [...entriesOf(settings.get('layouts')).values()].map(entriesOf);
      const choices = new Map(layouts.map((one) => [textOf(one.get('name')), textOf(one.get('label'))]));
      return [{ key, label, type: 'list', choices, inner: merged(within()) }];
    }
    return fieldsIn(group, []);
  }

  return {
    fieldsOf(postTypes, references) {
      const isInUse = (group: Definition): boolean =>
        childrenOf(group).some(({ name, key }) => references.get(`_${name}`) === key);
      const groups = all.filter(({ kind }) => kind === 'acf-field-group');
      return merged(
        groups.filter((group) => (group.isActive && isPlacedOn(group, postTypes)) || isInUse(group)).flatMap(flattened),
      );
    },
    isPublic: (postType) =>
      active('acf-post-type').some(
        ({ settings }) => settings.get('post_type') === postType && isOn(settings, 'public'),
      ),
  };
}
