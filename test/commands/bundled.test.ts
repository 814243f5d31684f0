import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { lookAhead } from '../../src/classify/network/runner.js';
import { detect } from '../../src/commands/detect.js';
import { evaluate } from '../../src/commands/evaluate.js';
import { packagePath } from '../../src/core/package.js';
import { loadModel } from '../../src/pipeline/model/file.js';
import { hasShared, scratchFolder, shared } from '../support/files.js';

const folder = scratchFolder();
const run = { jobs: 1, cache: join(folder, 'cache') };

function make(name, ...args) {
  execFileSync('ffmpeg', ['-v', 'error', ...args, join(folder, name)]);
  return join(folder, name);
}

async function eventsOf(inputs) {
  const results = await detect({ ...run, inputs });
  return results.map(({ events }) => events);
}

it('is small, and looks ahead little enough to run live', async () => {
  expect(statSync(packagePath('models', 'bundled.safetensors')).size).toBeLessThan(5e6);
  const { classes, classifier } = await loadModel('bundled');
  expect(classes).toEqual(['garbage', 'consent', 'filler', 'laughter']);
  expect(classifier.network.spec.bidirectional).toBe(false);
  expect(lookAhead(classifier.network)).toBeLessThanOrEqual(20);
});

describe('sound without a voice', () => {
  const SOURCES = {
    silence: 'anullsrc=r=16000:cl=mono',
    hiss: 'anoisesrc=r=16000:a=0.0001:seed=1',
    'pink noise': 'anoisesrc=r=16000:c=pink:seed=1',
    tone: 'sine=f=220:r=16000',
    sweep: 'aevalsrc=0.3*sin(2*PI*(80*t+40*t*t)):s=16000',
    'busy signal': 'aevalsrc=0.2*(sin(2*PI*480*t)+sin(2*PI*620*t))*lt(mod(t\\,1)\\,0.5):s=16000',
    'quick beeps': 'aevalsrc=0.3*sin(2*PI*400*t)*lt(mod(t\\,0.2)\\,0.08)*lt(mod(t\\,3)\\,1):s=16000',
    buzzer: 'aevalsrc=0.3*(mod(130*t\\,1)-0.5)*lt(mod(t\\,2)\\,0.5):s=16000',
  };
  it('gives no events', async () => {
    const inputs = Object.entries(SOURCES).map(([name, source]) =>
      make(`${name}.wav`, '-f', 'lavfi', '-i', source, '-t', '20'),
    );
    const events = await eventsOf(inputs);
    expect(Object.keys(SOURCES).filter((_, index) => events[index].length > 0)).toEqual([]);
  });
});

// The model learnt from these speakers, so this guards the feature path and says nothing of accuracy on others.
describe.skipIf(!hasShared)('real recordings', () => {
  it('give the same events over 30 dB of gain and at any sample rate', async () => {
    const meeting = ['-i', shared('data', 'ami', 'ES2004a_mix_0948.flac'), '-t', '50'];
    const [reference, ...others] = await eventsOf([
      make('a.wav', ...meeting),
      make('b.wav', ...meeting, '-af', 'volume=-30dB', '-c:a', 'pcm_s24le'),
      make('c.wav', ...meeting, '-ar', '44100'),
      make('d.wav', ...meeting, '-ar', '48000', '-ac', '2'),
    ]);
    expect(reference.length).toBeGreaterThan(2);
    for (const events of others) {
      expect(events.map(({ label }) => label)).toEqual(reference.map(({ label }) => label));
      for (const [index, { start, end }] of events.entries())
        expect(Math.abs(start - reference[index].start) + Math.abs(end - reference[index].end)).toBeLessThan(0.05);
    }
  });

  it('have their events ranked above the rest', async () => {
    const { results } = await evaluate({ ...run, corpus: shared('data', 'ami') });
    for (const { audible } of results[0].classes) expect(audible.auc).toBeGreaterThan(0.75);
  });

  it('of laughs are found to be laughter', async () => {
    const names = readdirSync(shared('data', 'laughs')).filter(
      (name, index) => name.endsWith('.mp3') && index % 50 === 0,
    );
    const events = await eventsOf(names.map((name) => shared('data', 'laughs', name)));
    const found = events.filter((each) => each.some(({ label }) => label === 'laughter'));
    expect(found.length / names.length).toBeGreaterThan(0.6);
  });
});
