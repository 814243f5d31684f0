import { DESCRIPTOR_SETS, type DescriptorSet } from '../../audio/descriptors.js';
import { UsageError } from '../../core/errors.js';
import { suggestion } from '../../core/options.js';

const FACE_STREAMS = ['landmarks', 'shape', 'appear', 'pose'] as const;
export type FaceStream = (typeof FACE_STREAMS)[number];

/** Every kind of feature, in the order in which they are fused. */
export const STREAMS: readonly Stream[] = [...DESCRIPTOR_SETS, ...FACE_STREAMS];
export type Stream = DescriptorSet | FaceStream;

export function isFaceStream(stream: Stream): stream is FaceStream {
  return (FACE_STREAMS as readonly Stream[]).includes(stream);
}

export function isVoiceStream(stream: Stream): stream is DescriptorSet {
  return !isFaceStream(stream);
}

/** The streams of a set such as `audio+shape`, in the order of `STREAMS`. */
export function parseFeatureSet(text: string): Stream[] {
  const names = text.split('+').map((name) => name.trim().toLowerCase());
  const unknown = names.find((name) => !(STREAMS as readonly string[]).includes(name));
  if (unknown !== undefined)
    throw new UsageError(`There are no features "${unknown}". ${suggestion(unknown, STREAMS)}`);
  return STREAMS.filter((stream) => names.includes(stream));
}
