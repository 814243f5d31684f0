import type { Seconds } from './interval.js';

const CHECKS = 10;

/**
 * Calls `onStall` once `progress` has given the same number for `limit`; it gives nothing while no progress is due.
 * Checks are counted, not elapsed time, so that a suspended job or a sleeping laptop does not look like a hang.
 */
export function watchForStall(limit: Seconds, progress: () => number | undefined, onStall: () => void): NodeJS.Timeout {
  let last: number | undefined;
  let idle = 0;
  const check = (): void => {
    const now = progress();
    idle = now !== undefined && now === last ? idle + 1 : 0;
    last = now;
    if (idle === CHECKS) onStall();
  };
  return setInterval(check, (limit * 1000) / CHECKS).unref();
}
