import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** Containers can share a host name and still number their processes apart. */
const NAMESPACE = '/proc/self/ns/pid';
const MACHINE = createHash('sha256')
  .update(hostname() + (existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : ''))
  .digest('hex')
  .slice(0, 8);
/** Milliseconds without a change after which another machine's work counts as abandoned. */
const SILENCE = 6 * 3600 * 1000;

/** Matches what `ownerTag` returns. */
export const OWNER_TAG = /([0-9a-f]{8})-(\d+)-[0-9a-f]{8}/;

/** A unique part for a temporary file's name, from which a later run can tell whether its writer has died. */
export function ownerTag(): string {
  return `${MACHINE}-${process.pid}-${randomBytes(4).toString('hex')}`;
}

/** Whether the process that tagged `name` has gone. `modified` is when the file last changed, in milliseconds. */
export function isAbandoned(name: string, modified: number): boolean {
  const [, machine, pid] = OWNER_TAG.exec(name) ?? [];
  if (machine !== MACHINE) return machine !== undefined && Date.now() - modified > SILENCE;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
