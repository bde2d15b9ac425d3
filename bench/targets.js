// A missed target fails the run, but only once every part has printed its figures.
function judge(label, isMet, found) {
  console.log(`${isMet ? 'met   ' : 'MISSED'}  ${label}: ${found}`);
  if (!isMet) process.exitCode = 1;
}

const rounded = (value) => Number(value.toFixed(2));

export const atMost = (limit, label, value) => judge(`${label}, at most ${limit}`, value <= limit, rounded(value));

export const atLeast = (limit, label, value) => judge(`${label}, at least ${limit}`, value >= limit, rounded(value));

export const MAX_MEGABYTES = 200;
