// The SQL in a declaration: a source's statement, or an expression. Its text goes in. Out come what its values are made
// from, and a function that writes it for one call.
import { createAccess } from '../../model/access.js';
import { whyRelationIsOff, type Model } from '../../model/model.js';
import type { Scope } from '../../model/scope.js';
import { declarationOf, rawColumn, relationsIn, type Origin, type Analysis, type Table } from '../../query/analysis.js';
import { expandRelations } from '../../query/expand.js';
import { storedNameOf, whatIsMissing } from '../../query/missing.js';
import { isKeyedValue, isUnknown, KEY_OF, keyedColumnsOf, keysOf, mayBeSecret } from '../../query/raw.js';
import { getTableName } from '../../query/raw-classes.js';
import { canScreen, COUPON_CODE_COLUMNS, isWhole, mayHoldCouponCode } from '../../query/screen.js';
import { compileStatement } from '../../query/statement.js';
import { objectionTo } from '../../wordpress/sql-guard.js';
import { textOfString, type Token } from '../../wordpress/sql-tokens.js';
import type { Sql } from '../../wordpress/sql.js';
import { brokenColumnIn, unknownRelations } from '../rules/relations.js';
import type { Violation } from '../rules/rule.js';
import { checkOrderStorage } from '../rules/sql.js';
import { refuse, type Declaration } from './declaration.js';
import { combined, firstReason, lineageOfColumn, type Lineage } from './lineage.js';
import { lineageOfKey, lineageOfRawColumn, type Place } from './raw-lineage.js';
import { isPostText, isUsersKey, POST_TEXTS, screenTable } from './screening.js';
import { Blocked } from './steps.js';

/** What a declaration is read among. */
export interface Surroundings {
  readonly declaration: Declaration;
  /** The model that it will be a part of. For use at a call. */
  model(this: void): Model;
  readonly fields: Model['fields'];
  /** Reads the tokens once the declarations that they name are known. `size` is that of those relations. */
  read(tokens: readonly Token[], place: Place): Promise<{ analysis: Analysis; known: Model; size: number }>;
}

export interface AuthorSql {
  readonly analysis: Analysis;
  /** What holds for all of it, whichever of its columns is read. */
  readonly whole: Lineage;
  lineageOf(origins: readonly Origin[], place?: Place): Lineage;
  write(scope: Scope, options: WriteOptions): Promise<Sql>;
}

interface WriteOptions {
  /** Whether the relations that it reads give their personal values. */
  readonly isClear: boolean;
  readonly wants?: (name: string) => boolean;
  readonly replaced?: ReadonlyMap<Token, string>;
}

export function refuseFirst({ path }: Place, [violation]: readonly Violation[]): void {
  if (violation) refuse(path, violation.rule, violation.message, violation.fix, violation.offset);
}

/** `all` has the comments too. */
export function checkIsRead({ path }: Place, all: readonly Token[]): void {
  const objection = objectionTo(all);
  if (objection)
    refuse(
      path,
      'sql-not-a-read',
      `This is not one plain read: ${objection.reason}.`,
      'A relation can only read.',
      objection.offset,
    );
  const input = all.find(({ kind, text }) => kind === 'input' || text === '?');
  if (input)
    refuse(
      path,
      'relation-input',
      `A relation takes no inputs, so ${input.text} has no value.`,
      'Put the test in the ability that reads the relation.',
      input.offset,
    );
}

export async function readAuthorSql(around: Surroundings, place: Place, tokens: readonly Token[]): Promise<AuthorSql> {
  const { analysis, known, size } = await around.read(tokens, place);
  refuseFirst(place, unknownRelations(tokens, known));
  const broken = brokenColumnIn(analysis, known);
  if (broken) throw new Blocked(broken);
  if (analysis.problem) {
    const { message, token } = analysis.problem;
    const fix = 'Correct it, or write that part in plainer SQL.';
    refuse(place.path, 'sql-syntax', `This cannot be followed: ${message}.`, fix, token?.offset);
  }
  refuseFirst(place, checkOrderStorage(around.declaration.keys.requires?.order_storage, tokens));

  const { columns, open } = analysis.result;
  const starred = open.flatMap((table) =>
    [...Object.entries(KEY_OF).flat(), ...POST_TEXTS, ...(COUPON_CODE_COLUMNS[table.name]?.columns ?? [])].flatMap(
      (name) => rawColumn(table, name).origins,
    ),
  );
  const given = [...columns.flatMap(({ value }) => value.origins), ...starred];
  const tablesOf = (origins: readonly Origin[]): Table[] =>
    origins.map(({ table }) => table).filter((table) => isWhole(tokens, table));
  const isUnpinned = (origin: Origin): boolean =>
    isKeyedValue(origin) && !keysOf(analysis, origin).isPinned && canScreen(tokens, origin.table);
  const screened = new Set(tablesOf([...given, ...analysis.uses].filter((one) => isUnpinned(one) || isPostText(one))));
  const stoodIn = new Set([...screened, ...tablesOf(given.filter(isUsersKey))]);

  function lineageOfOrigin(origin: Origin, at: Place): Lineage {
    const { table, column, token } = origin;
    const declared = declarationOf(origin);
    if (declared) return lineageOfColumn(column, declared);
    const isKeyed = isKeyedValue(origin) && !screened.has(table);
    const keys = isKeyed ? keysOf(analysis, origin) : undefined;
    if (keys?.isPinned) {
      const isOfUsers = table.name.endsWith('usermeta');
      const ofKeys = keys.constants.map((key) =>
        lineageOfKey(at, textOfString(key), around.fields, isOfUsers, key.offset),
      );
      return { ...combined(ofKeys), given: () => 'text' };
    }
    if (isUnknown(origin) ? mayBeSecret(origin) : isKeyed && keyedColumnsOf(table))
      refuse(
        at.path,
        'secret-column',
        'It is not known what this reads, and it may be a secret.',
        'Name each column and key.',
        token.offset,
      );
    if (isKeyed || isUnknown(origin))
      return { isRaw: true, personal: isKeyed ? column : 'a column that is not named', size: 0 };
    return lineageOfRawColumn(at, table.name, column, (site) => storedNameOf(table, site.table), token.offset);
  }

  const statement = compileStatement(tokens);
  const relations = relationsIn(analysis);
  return {
    analysis,
    whole: {
      isCost: relations.some(({ relation }) => relation?.needsCost),
      whyOff: firstReason(
        ...relations.map(({ relation, read }): Lineage['whyOff'] => (site) => {
          const final = around.model().relations.get(relation?.name ?? '');
          return final && whyRelationIsOff(site, final, read);
        }),
        (site) => whatIsMissing(site, analysis),
      ),
      size: size + tokens.reduce((sum, { text }) => sum + text.length, 0),
    },
    lineageOf(origins, at = place) {
      const [only, ...others] = origins.map((origin) => lineageOfOrigin(origin, at));
      return only && others.length === 0 ? only : combined(only ? [only, ...others] : []);
    },
    async write(scope, { isClear, wants = () => true, replaced = new Map() }) {
      // The class of what comes out guards it, so what goes in may be read whoever calls.
      const inner = {
        ...scope,
        model: around.model(),
        access: { ...createAccess(isClear, true), onBehalfOf: scope.access },
      };
      const expansion = await expandRelations(analysis, inner, {
        isDeclaration: true,
        inputs: {},
        periodOf: () => ({}),
        wants,
      });
      const codes = given.filter(
        ({ table, column }) => !table.relation && mayHoldCouponCode(scope, getTableName(scope, table), column),
      );
      const screens = [...new Set([...stoodIn, ...tablesOf(codes)])].flatMap((table) =>
        screenTable(scope, analysis, table, [
          ...(screened.has(table) ? [...Object.keys(KEY_OF), ...POST_TEXTS] : []),
          ...codes.flatMap((origin) => (origin.table === table ? origin.column : [])),
        ]),
      );
      const all = new Map([...replaced, ...screens, ...expansion.replaced]);
      return statement({ table: scope.site.table, inputs: {}, replaced: all });
    },
  };
}
