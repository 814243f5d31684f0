import type { Command } from 'commander';
import type { CacheUsage } from '../commands/cache.js';
import { counted } from '../core/wording.js';
import { print, printJson } from './context.js';

const HELP = `
Environment:
  VOCALBURST_CACHE       the folder (default: ~/.cache/vocalburst)
  VOCALBURST_CACHE_GB    the size limit in gigabytes (default: 20)
  VOCALBURST_KEEP_FACES  1 keeps face images after a run, which speeds up the next

Example:
  vocalburst cache clear`;

function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function formatUsage({ entries, bytes }: CacheUsage): string {
  return `${counted(entries, 'entry', 'entries')}, ${formatBytes(bytes)}`;
}

async function show({ json }: { readonly json?: boolean }): Promise<void> {
  const { showCache } = await import('../commands/cache.js');
  const status = showCache();
  const lines = [
    `Folder       ${status.folder}`,
    `Holds        ${formatUsage(status)}`,
    `Face images  ${formatUsage(status.faceImages)}`,
    `Limit        ${formatBytes(status.limit)}`,
  ];
  await (json ? printJson(status) : print(`${lines.join('\n')}\n`));
}

async function clear(): Promise<void> {
  const { clearCache } = await import('../commands/cache.js');
  const { removed, inUse } = clearCache();
  await print(`Removed ${formatUsage(removed)}.\n`);
  if (inUse.entries > 0) await print(`Kept ${formatUsage(inUse)}, which a running command needs.\n`);
}

export function register(program: Command): void {
  const cache = program.command('cache').description('show or clear the feature cache').addHelpText('after', HELP);
  cache
    .command('show', { isDefault: true })
    .description('print where the cache is and what it holds')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  vocalburst cache show --json')
    .action(show);
  cache
    .command('clear')
    .description("remove the cache's entries; other files in its folder stay")
    .addHelpText('after', '\nExample:\n  vocalburst cache clear')
    .action(clear);
}
