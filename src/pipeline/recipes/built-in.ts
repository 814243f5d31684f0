import type { RecipeChanges } from './schema.js';

/** Eyben et al., ICASSP 2011: isolated vocalisations from voice and face. */
const avic: RecipeChanges = {
  name: 'avic',
  task: 'segments',
  features: 'audio+shape',
  voice: 'audio',
  network: { cell: 'lstm', layers: [125], bidirectional: false, initialisation: 'uniform' },
  training: { optimiser: 'rprop', rate: 0.01, epochs: 60, patience: 15 },
};

/** Brueckner et al.: laughter and fillers in continuous calls. */
const sewa: RecipeChanges = {
  name: 'sewa',
  task: 'frames',
  features: 'audio',
  voice: 'compare',
  network: { cell: 'peephole', layers: [32, 16], bidirectional: true },
  training: { optimiser: 'adam', rate: 0.01, epochs: 100, patience: 5, batch: 16 },
  frames: { smoothing: 8 },
};

export const BUILT_IN_RECIPES: ReadonlyMap<string, RecipeChanges> = new Map(Object.entries({ avic, sewa }));

export const DEFAULT_RECIPE = 'avic';

/** What changes in a model's own recipe when it is adapted to a few labelled minutes. */
export const ADAPTATION: RecipeChanges = {
  training: { rate: 0.001, schedule: 'constant', epochs: 40, patience: 8, batch: 8 },
  augment: { copies: 0 },
};
