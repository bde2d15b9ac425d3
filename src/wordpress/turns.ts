// Shares the calls' connections fairly. One user or ability may have them all while nobody else wants one.

/** How long a statement waits before one that has more than its share must make way. */
const STARVED_MS = 500;
const REVIEW_MS = 100;
/** How long an ability counts as locked out, after one of its statements met a locked table. */
const LOCKED_OUT_MS = 3000;

/** On whose account a statement runs. */
export interface Party {
  readonly userId: number;
  readonly slug: string;
}

/** One statement's place in the queue, and then its right to a connection. */
export interface Turn {
  /** Never settles if the turn is left first. */
  readonly granted: Promise<void>;
  leave(): void;
}

export interface Turns {
  /** `makeWay` is called at most once, to ask that the statement be stopped and queued again. */
  take(party: Party, makeWay: () => void): Turn;
  /** Abilities that wait for a locked table come last, and share one connection. */
  setLockedOut(party: Party, isLockedOut: boolean): void;
  wasLockedOut(party: Party, withinMs: number): boolean;
}

interface Account {
  held: number;
  servedAt: number;
  lockedOutUntil: number;
}

interface Ticket {
  readonly user: Account;
  readonly ability: Account;
  readonly grant: () => void;
  makeWay?: () => void;
  /** When it began to wait, or to run. */
  since: number;
}

const isLockedOut = (ability: Account, now: number): boolean => ability.lockedOutUntil > now;

/** Who holds least comes first, and then who was served longest ago. */
const order = (a: Ticket, b: Ticket, now: number): number =>
  Number(isLockedOut(a.ability, now)) - Number(isLockedOut(b.ability, now)) ||
  a.user.held + a.ability.held - b.user.held - b.ability.held ||
  a.user.servedAt - b.user.servedAt ||
  a.ability.servedAt - b.ability.servedAt;

/** Nobody loses their only connection, so that every statement can finish. */
function owes({ user, ability }: Ticket, starved: Ticket): boolean {
  if (starved.user.held === 0 && user.held > 1) return true;
  return starved.ability.held === 0 && ability.held > 1 && (user === starved.user || user.held > starved.user.held);
}

export function createTurns(room: () => number): Turns {
  const accounts = new Map<number | string, Account>();
  const [waiting, running] = [new Set<Ticket>(), new Set<Ticket>()];
  let review: NodeJS.Timeout | undefined;

  function accountOf(key: number | string): Account {
    const account = accounts.get(key) ?? { held: 0, servedAt: 0, lockedOutUntil: 0 };
    accounts.set(key, account);
    return account;
  }

  function next(now: number): Ticket | undefined {
    let best: Ticket | undefined;
    for (const ticket of waiting) if (!best || order(ticket, best, now) < 0) best = ticket;
    const mustWait =
      best && isLockedOut(best.ability, now) && [...running].some(({ ability }) => isLockedOut(ability, now));
    return mustWait ? undefined : best;
  }

  function grantAll(): void {
    const now = performance.now();
    for (let ticket; running.size < room() && (ticket = next(now)); ticket.grant()) {
      waiting.delete(ticket);
      running.add(ticket);
      ticket.since = ticket.user.servedAt = ticket.ability.servedAt = now;
      ticket.user.held++;
      ticket.ability.held++;
    }
    if (waiting.size > 0) review ??= setTimeout(relieve, REVIEW_MS);
  }

  /** The youngest slow statement makes way, since it has the least work to lose. */
  function relieve(): void {
    review = undefined;
    grantAll();
    const now = performance.now();
    const starved = next(now);
    if (!starved || now - starved.since < STARVED_MS || isLockedOut(starved.ability, now)) return;
    const debtor = [...running].findLast(
      (ticket) => ticket.makeWay && now - ticket.since >= STARVED_MS && owes(ticket, starved),
    );
    if (!debtor) return;
    debtor.makeWay?.();
    debtor.makeWay = undefined;
    starved.since = now;
  }

  function leave(ticket: Ticket): void {
    waiting.delete(ticket);
    if (!running.delete(ticket)) return;
    ticket.user.held--;
    ticket.ability.held--;
    const heir = next(performance.now());
    // The same call's next statement is about to join the queue, and may deserve the connection more than another's.
    if (heir && (heir.user !== ticket.user || heir.ability !== ticket.ability)) setImmediate(grantAll);
    else grantAll();
  }

  return {
    take({ userId, slug }, makeWay) {
      let grant = (): void => {};
      const granted = new Promise<void>((resolve) => (grant = resolve));
      const ticket = { user: accountOf(userId), ability: accountOf(slug), since: performance.now(), grant, makeWay };
      waiting.add(ticket);
      grantAll();
      return { granted, leave: () => leave(ticket) };
    },
    setLockedOut({ slug }, isOut) {
      accountOf(slug).lockedOutUntil = isOut ? performance.now() + LOCKED_OUT_MS : 0;
    },
    wasLockedOut: ({ slug }, withinMs) => isLockedOut(accountOf(slug), Math.max(performance.now() - withinMs, 0)),
  };
}
