import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { InputError, train } from '../../src/index.js';
import { decodeModel, encodeModel } from '../../src/pipeline/model/format.js';
import { decodeSafetensors, encodeSafetensors } from '../../src/pipeline/model/safetensors.js';
import { scratchFolder } from '../support/files.js';
import { talkCorpus } from '../support/talk.js';

const folder = scratchFolder();
let bytes: Buffer;

beforeAll(async () => {
  const out = join(folder, 'model.safetensors');
  const set = { network: { layers: [3] }, training: { epochs: 1 } };
  await train({
    corpus: talkCorpus(folder, 3),
    recipe: 'avic',
    features: 'audio',
    set,
    out,
    cache: join(folder, 'cache'),
    jobs: 1,
  });
  bytes = readFileSync(out);
});

test('a model is written again as the bytes that it was read from', () => {
  expect(encodeModel(decodeModel(bytes, 'model')).equals(bytes)).toBe(true);
});

test('tensors are aligned and fill the file without gaps, as safetensors demands', () => {
  const start = 8 + Number(bytes.readBigUInt64LE(0));
  const { __metadata__, ...entries } = JSON.parse(bytes.toString('utf8', 8, start));
  const offsets = Object.values(entries).flatMap((entry) => entry.data_offsets);
  expect(start % 8).toBe(0);
  expect(offsets.filter((_, index) => index % 2 === 0)).toEqual(
    [0, ...offsets.filter((_, index) => index % 2 === 1)].slice(0, -1),
  );
  expect(start + offsets.at(-1)).toBe(bytes.length);
  expect(Object.values(__metadata__).map((value) => typeof value)).toEqual(['string', 'string', 'string', 'string']);
});

test('a changed or cut file gives the same model or one clear line', () => {
  const model = decodeModel(bytes, 'model');
  const place = fc.nat(bytes.length - 1);
  const changed = fc.tuple(place, fc.nat(255)).map(([at, value]) => Buffer.from(bytes).fill(value, at, at + 1));
  const cut = place.map((length) => bytes.subarray(0, length));
  const outcome = (damaged) => {
    try {
      return decodeModel(damaged, 'model');
    } catch (error) {
      return error;
    }
  };
  fc.assert(
    fc.property(fc.oneof(changed, cut), (damaged) => {
      const result = outcome(damaged);
      if (result instanceof InputError) expect(result.message).toMatch(/^model: [^\n]+$/);
      else expect(result).toEqual(model);
    }),
    { seed: 1, numRuns: 600 },
  );
});

test('parts that do not fit together are refused, even under a right checksum', () => {
  const model = decodeModel(bytes, 'model');
  const refused = (changes) => () => decodeModel(encodeModel({ ...model, ...changes }), 'model');
  expect(refused({ classes: model.classes.slice(1) })).toThrow(/network does not fit/);
  expect(refused({ recipe: { ...model.recipe, voice: 'compare' } })).toThrow(/z-scores do not fit/);
});

test("a later version, and another program's file, are named as such", () => {
  const file = decodeSafetensors(bytes);
  const withMetadata = (metadata) => () => decodeModel(encodeSafetensors({ ...file, metadata }), 'model');
  expect(withMetadata({ ...file.metadata, version: '2' })).toThrow('needs a newer vocalburst');
  expect(withMetadata({ format: 'pt' })).toThrow('not a vocalburst model');
});
