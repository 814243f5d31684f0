import type { RecipeChanges } from '../../src/pipeline/recipes/schema.js';

/** Training on conversations made from read speech. */
export const PRETRAINING: RecipeChanges = {
  name: 'bundled',
  task: 'frames',
  voice: 'mel',
  network: {
    // Two strides bring everything above them down to 25 steps a second.
    bands: {
      count: 40,
      layers: [
        { channels: 16, width: 4, stride: 2, height: 5, bandStride: 2 },
        { channels: 32, width: 3, stride: 2, height: 4, bandStride: 2 },
      ],
    },
    convolutions: [
      { channels: 128, width: 1 },
      { channels: 128, width: 3 },
    ],
    cell: 'gru',
    layers: [96],
    delay: 16,
  },
  training: {
    rate: 0.003,
    schedule: 'cosine',
    epochs: 5,
    batch: 16,
    clip: 1,
    weightDecay: 0.05,
    inputNoise: 0.2,
    classWeights: 'sqrt',
  },
  frames: { utterance: 5 },
};

/** One short pass over the real talk, of which there is too little for more. */
export const TUNING: RecipeChanges = { training: { rate: 0.0007, schedule: 'cosine', epochs: 1, batch: 16 } };
