import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { UsageError } from './errors.js';

/** What to say after an unknown word: the known one that it may be a slip for, or else all of them. */
export function suggestion(word: string, known: readonly string[]): string {
  const nearest = closest(word, known);
  const isSlip = nearest !== undefined && distance(word.toLowerCase(), nearest.toLowerCase()) <= 1 + word.length / 4;
  return isSlip ? `Did you mean "${nearest}"?` : `Choose from: ${known.join(', ')}.`;
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value' && typeof issue.input === 'string' && typeof issue.values[0] === 'string')
    return `"${issue.input}" is unknown. ${suggestion(issue.input, issue.values.map(String))}`;
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject)
    return `there is no key "${issue.keys[0]}". ${suggestion(issue.keys[0]!, Object.keys(issue.inst.shape))}`;
  return undefined;
}

/** Checks what a user gave against a schema. `what` names it in the error, which suggests a key for a misspelt one. */
export function parseOptions<Schema extends z.ZodType>(schema: Schema, given: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(given, { error: describeIssue });
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  // A misspelt key also shows as a missing one, which says less.
  const { path, message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
  throw new UsageError([what, ...(path.length > 0 ? [path.join('.')] : []), message].join(': '));
}
