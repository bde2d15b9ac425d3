// The relations of `site.*` that are written in TypeScript. The others are in abilities.d/relations.
import type { Relation } from '../relation.js';
import { relationOf } from '../stored-relation.js';
import { comments } from './comments.js';
import { users } from './users.js';

export const SITE_RELATIONS: readonly Relation[] = [
  relationOf('site.users', users),
  relationOf('site.comments', comments),
];
