import type { RecipeChanges } from '../../src/pipeline/recipes/schema.js';

/** Two strides bring the recurrent layers down to 25 steps a second. */
const CONVOLUTIONS = [
  { channels: 128, width: 4, stride: 2 },
  { channels: 128, width: 3, stride: 2 },
  { channels: 128, width: 3 },
];

function recipeOf(name: string, network: RecipeChanges['network']): RecipeChanges {
  return {
    name,
    task: 'frames',
    voice: 'mel',
    network: { cell: 'gru', convolutions: CONVOLUTIONS, ...network },
    training: {
      rate: 0.003,
      schedule: 'cosine',
      epochs: 5,
      batch: 24,
      clip: 1,
      weightDecay: 0.05,
      inputNoise: 0.15,
      classWeights: 'sqrt',
    },
    frames: { utterance: 5 },
  };
}

export const RECIPES: Readonly<Record<string, RecipeChanges>> = {
  bundled: recipeOf('bundled', { layers: [96], bidirectional: true, delay: 8 }),
  'bundled-live': recipeOf('bundled-live', { layers: [128], delay: 16 }),
};

/** One short pass over the real talk, of which there is too little for more. */
export const TUNING: RecipeChanges = { training: { rate: 0.0007, schedule: 'cosine', epochs: 1, batch: 16 } };
