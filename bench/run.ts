// Usage: npm run bench [-- NAME...], where each NAME is a file of rows/.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, join } from 'node:path';
import { allowsWide, currentVariant, enableFastKernels } from '../src/kernels/variant.js';
import type { Row } from './measure.js';

function format({ work, peer, target, ours, theirs }: Row): string {
  const against = theirs === undefined ? ['absent', ''] : [theirs.toPrecision(3), `${(theirs / ours).toFixed(2)}x`];
  return `| ${[work, peer, ours.toPrecision(3), ...against, `${Number(target.toFixed(2))}x`].join(' | ')} |`;
}

enableFastKernels();
const asked = process.argv.slice(2);
const all = readdirSync(join(import.meta.dirname, 'rows')).map((file) => basename(file, '.ts'));
console.log(
  `${cpus()[0]?.model}, Node ${process.version}, ${currentVariant()} kernels${allowsWide() ? ', wide products allowed' : ''}\n`,
);
console.log('| Work | Peer | Our CPU s | Peer CPU s | Ratio | Target |\n|---|---|---|---|---|---|');
for (const name of asked.length > 0 ? asked : all) {
  const { measure }: { measure: () => Promise<Row[]> } = await import(`./rows/${name}.js`);
  for (const row of await measure()) console.log(format(row));
}
