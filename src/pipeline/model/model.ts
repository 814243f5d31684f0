import type { Decoder } from '../../classify/decoding/decoder.js';
import type { Network } from '../../classify/network/spec.js';
import type { Svm } from '../../classify/svm/svm.js';
import type { Moments } from '../../fusion/normalise.js';
import type { Bases } from '../features/face-streams.js';
import type { Recipe } from '../recipes/schema.js';

/** What a model learnt from, as short hashes: enough to tell held-out data from seen data, without naming anyone. */
export interface Provenance {
  readonly seed: number;
  readonly recordings: readonly string[];
  readonly speakers: readonly string[];
}

/** Everything needed to apply a trained classifier. Plain data. */
export interface Model {
  readonly recipe: Recipe;
  /** `garbage` is first if it is there, as it always is in a model of frames. */
  readonly classes: readonly string[];
  readonly bases: Bases;
  /** The z-scores of each stream. */
  readonly moments: readonly Moments[];
  readonly classifier: { readonly network: Network } | { readonly svm: Svm };
  /** Has a rule for each class but `garbage`. */
  readonly decoder: Decoder;
  /** The median length of the training segments, in frames: the window with which a model of segments detects. */
  readonly window?: number;
  /** The file given as the face model in training. */
  readonly faceModel?: Uint8Array;
  readonly provenance: Provenance;
}
