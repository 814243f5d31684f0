import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';

/** A path in the folder of real data beside the checkout. */
export const shared = (...parts) => resolve(import.meta.dirname, '../../../shared', ...parts);
export const hasShared = existsSync(shared('data'));

/** An empty folder that goes when the file's tests end. Call it while tests are collected, not inside one. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'vocalburst-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
