import { packError, type Reply, type Request } from './messages.js';

type Exports = Readonly<Record<string, (input: unknown) => unknown>>;

/** A repeated `import()` resolves its URL again, which takes longer than the rest of a small task's journey. */
const modules = new Map<string, Exports>();

/** What each worker of the pool runs. */
export default async function work({ url, name, input, heartbeat }: Request): Promise<Reply> {
  const beat = (): unknown => heartbeat && Atomics.add(heartbeat.beats, 0, 1);
  const timer = heartbeat && setInterval(beat, heartbeat.every * 1000);
  beat();
  try {
    if (!modules.has(url)) modules.set(url, await import(url));
    const run = modules.get(url)![name];
    if (!run) throw new Error(`${url} does not export the task "${name}"`);
    return { output: await run(input) };
  } catch (error) {
    return { error: packError(error) };
  } finally {
    clearInterval(timer);
  }
}
