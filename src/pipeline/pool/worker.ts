import { once } from '../../core/once.js';
import { packError, type Reply, type Request } from './messages.js';

type Exports = Readonly<Record<string, (input: unknown) => unknown>>;

/** A repeated `import()` resolves its URL again, which takes longer than the rest of a small task's journey. */
const modules = new Map<string, Exports>();
const piscina = once(() => import('piscina'));

/** A reply that takes the output's arrays along with it. */
async function moved(output: object): Promise<Reply> {
  const { move, transferableSymbol, valueSymbol } = await piscina();
  const arrays: ArrayBufferView[] = ArrayBuffer.isView(output) ? [output] : Object.values(output);
  const reply = { [transferableSymbol]: arrays.map(({ buffer }) => buffer), [valueSymbol]: { output } };
  // The types of piscina do not see through its own symbols.
  return move(reply as never) as unknown as Reply;
}

/** What each worker of the pool runs. */
export default async function work({ url, name, input, transfers, heartbeat }: Request): Promise<Reply> {
  const beat = (): unknown => heartbeat && Atomics.add(heartbeat.beats, 0, 1);
  const timer = heartbeat && setInterval(beat, heartbeat.every * 1000);
  beat();
  try {
    if (!modules.has(url)) modules.set(url, await import(url));
    const run = modules.get(url)![name];
    if (!run) throw new Error(`${url} does not export the task "${name}"`);
    const output = await run(input);
    return transfers ? await moved(output as object) : { output };
  } catch (error) {
    return { error: packError(error) };
  } finally {
    clearInterval(timer);
  }
}
