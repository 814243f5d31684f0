const PIN = memory.data(16, 16);

/** The same value, for use in a loop. V8 would compute it again in every pass, constants too, but it moves no load. */
export function pinned(value: v128): v128 {
  v128.store(PIN, value);
  return v128.load(PIN);
}
