import { type Command, InvalidArgumentError, Option } from 'commander';
import type { DetectOptions, DetectResult } from '../commands/detect.js';
import { UsageError } from '../core/errors.js';
import type { EventFormat } from '../report/events/formats.js';
import { addClusterOptions, type ClusterFlags, EMPTY_SHARD, submitToSlurm } from './cluster.js';
import { fail, interruption, print, printFile, type RunFlags, runOptions, say, sayWhere } from './context.js';
import { FACE_MODEL_FLAG, LIST_FLAG, list, MODEL_FLAG, SENSITIVITY_FLAG, withExamples, withRunFlags } from './flags.js';

const FORMAT_NAMES = 'csv, json, summary, textgrid, eaf, audacity, vtt, rttm, html, clips, overlay';

type DetectFlags = DetectOptions &
  RunFlags &
  ClusterFlags & { readonly format?: DetectOptions['formats']; readonly participant?: DetectOptions['participants'] };

function addName(text: string, names: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, ids, name] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (ids === undefined || name === undefined) throw new InvalidArgumentError('Write it as ID=NAME, such as P1=Anna.');
  return { ...names, ...Object.fromEntries(list(ids).map((id) => [id, name])) };
}

async function runLive({ model, sensitivity, ...flags }: DetectFlags): Promise<void> {
  const unfit = (['out', 'format', 'posteriors', 'list', 'shard', 'slurm'] as const).find((flag) => flags[flag]);
  if (unfit) throw new UsageError(`A live stream prints JSON Lines, and takes no --${unfit}.`);
  const { detectLive } = await import('../commands/detect-live.js');
  for await (const { start, end, label, score } of detectLive({
    input: process.stdin,
    model,
    sensitivity,
    signal: interruption.signal,
  }))
    await print(
      `${JSON.stringify({ file: '-', start, end, label, score: Number(score.toFixed(3)), participant: '' })}\n`,
    );
}

/** The format that is printed from a file. There is none for CSV, which is printed as the events come. */
async function printedFormat({ format = [], eaf, posteriors }: DetectFlags): Promise<EventFormat | undefined> {
  const { EVENT_FORMATS } = await import('../report/events/formats.js');
  const unknown = format.find((name) => !Object.hasOwn(EVENT_FORMATS, name));
  if (unknown !== undefined) throw new UsageError(`There is no format "${unknown}". Choose from ${FORMAT_NAMES}.`);
  const [name, ...others] = new Set(eaf === undefined ? format : [...format, 'eaf' as const]);
  if (others.length > 0 || (posteriors && name && name !== 'csv'))
    throw new UsageError('Several formats need --out, a folder.');
  if (name && (!EVENT_FORMATS[name].isText || (name === 'html' && process.stdout.isTTY)))
    throw new UsageError(`The format ${name} needs --out, a folder.`);
  return name === 'csv' ? undefined : name;
}

async function runDetect(inputs: string[], flags: DetectFlags, command: Command): Promise<void> {
  if (inputs.includes('-')) {
    if (inputs.length > 1) throw new UsageError('A live stream, "-", cannot be mixed with other inputs.');
    return runLive(flags);
  }
  const { format: formats, participant: participants, slurm, slurmTasks, sbatch, ...options } = flags;
  const { listInputs } = await import('../pipeline/batch/inputs.js');
  const { zoomFiles } = await import('../pipeline/detection/zoom.js');
  const countInputs = async (): Promise<number> =>
    (await listInputs(inputs, { list: flags.list, group: zoomFiles })).length;
  const printing = flags.out === undefined;
  const printed = printing ? await printedFormat(flags) : undefined;
  if (printing && (flags.posteriors || printed) && (await countInputs()) > 1)
    throw new UsageError(`The ${printed ? `${printed} files` : 'posteriors'} of several inputs need --out.`);
  const { detect } = await import('../commands/detect.js');
  const { EVENT_HEADER, eventRows } = await import('../report/events/tables.js');
  let header = EVENT_HEADER;
  const onResult = async (result: DetectResult): Promise<void> => {
    if (result.failure !== undefined) return fail(result.failure);
    for (const note of result.notes) say(note);
    if (!printing) return;
    if (flags.posteriors || printed) return printFile(result.files[0]!);
    await print(header + eventRows(result.input, result.events));
    header = '';
  };
  const results = await detect({
    ...runOptions(options),
    inputs,
    participants,
    formats: printing && !printed ? [] : formats,
    onResult,
    ...(slurm && { shard: EMPTY_SHARD }),
  });
  if (slurm) await submitToSlurm(command, await countInputs());
  else if (flags.out !== undefined && !flags.quiet) sayWhere(flags.out, results);
}

export function register(program: Command): void {
  const command = program
    .command('detect')
    .description('find laughter, fillers and consent in recordings')
    .argument('[inputs...]', 'files, folders or globs; - for a live stream on standard input')
    .option(...MODEL_FLAG)
    .option('--out <folder>', 'write a file for each input there; the same command resumes')
    .option('--format <list>', `any of ${FORMAT_NAMES} (default: csv); html is the review page`, (text) =>
      list(text.toLowerCase()),
    )
    .option('--eaf <path>', 'add the events to a copy of this ELAN file, or of the same-named ones in this folder')
    .option('--posteriors', "give each class's score for every 10 ms")
    .option(...SENSITIVITY_FLAG)
    .option('--audio-only', 'skip the faces')
    .option('--participant <id=name>', 'name a participant; P1,P3=Anna merges two (repeatable)', addName)
    .addOption(
      new Option('--channels <mode>', 'whether each channel or track is one person (default: auto)').choices([
        'auto',
        'mix',
        'separate',
      ]),
    )
    .option(...FACE_MODEL_FLAG)
    .option(...LIST_FLAG)
    .action(runDetect);
  withExamples(
    addClusterOptions(withRunFlags(command)),
    'detect call.mp4',
    'detect call.mp4 --format html,textgrid,eaf --out events',
    'detect recordings --out events --jobs 4',
  );
}
