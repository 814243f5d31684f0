import { execFileSync, spawnSync } from 'node:child_process';

/** Mounts a file system of this many bytes on a folder until the test ends. Skips the test where that is forbidden. */
export function mountSmallDisk(context, folder, bytes) {
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${bytes}`, 'tmpfs', folder]).status !== 0)
    context.skip('this user may not mount a file system');
  context.onTestFinished(() => execFileSync('umount', ['--lazy', folder]));
}
