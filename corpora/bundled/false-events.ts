// Counts what the bundled model reports in sound that holds no events and that it was not trained on.
//   npx tsx corpora/bundled/false-events.ts FOLDER [FILE...]
// FOLDER is that of build.ts. Each further file gets a line of its own.
import { basename, join, resolve } from 'node:path';
import { detect } from '../../src/commands/detect.js';
import { groupBy, sum } from '../../src/core/collections.js';
import { enableFastKernels } from '../../src/kernels/variant.js';
import { survey } from '../../src/media/survey.js';
import { unheardFiles } from './rows.js';
import { fetchSources } from './sources.js';

const [folder, ...files] = process.argv.slice(2);
if (folder === undefined) throw new Error('usage: npx tsx corpora/bundled/false-events.ts FOLDER [FILE...]');
enableFastKernels();
const root = resolve(folder);
const unheard = Object.entries(unheardFiles(await fetchSources(join(root, 'sources'))));
for (const [kind, inputs] of [...unheard, ...files.map((file): [string, string[]] => [basename(file), [file]])]) {
  const minutes = sum([...(await survey(inputs)).values()].map(({ duration }) => duration)) / 60;
  const results = await detect({ inputs, audioOnly: true, channels: 'mix', jobs: 1, cache: join(root, 'cache') });
  const labels = results.flatMap((result) => {
    if ('failure' in result) throw new Error(result.failure);
    return result.events.map(({ label }) => label);
  });
  const counts = [...groupBy(labels, (label) => label)].map(([label, { length }]) => `${length} ${label}`);
  console.log(
    [kind, `${minutes.toFixed(1)} min`, `${(labels.length / minutes).toFixed(2)} a minute`, ...counts].join(' | '),
  );
}
