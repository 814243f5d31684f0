// Late fusion: each stream gets a network of its own, and dev decides how much each one counts.
import { posteriors } from '../../classify/network/predict.js';
import { joinTowers } from '../../classify/network/weights.js';
import { classWeightsOf } from '../../classify/training/loss.js';
import { sequenceSet } from '../../classify/training/sequences.js';
import { weighStreams } from '../../fusion/weigh.js';
import { slotFor } from '../cache/slots.js';
import { isFaceStream, parseFeatureSet, type Stream } from '../features/streams.js';
import { networkOf } from '../inference/posteriors.js';
import type { Model } from '../model/model.js';
import type { Recipe } from '../recipes/schema.js';
import type { Workspace } from '../workspace.js';
import type { FitRequest } from './fit.js';
import { tunedDecoder } from './fit-frames.js';
import type { Fit } from './lesson.js';

/** Only the first network learns how common each class is, or the sum would count that once for each stream. */
function memberRecipe(recipe: Recipe, features: Stream, index: number): Recipe {
  if (index === 0) return { ...recipe, features };
  return {
    ...recipe,
    features,
    network: { ...recipe.network, bands: undefined },
    training: { ...recipe.training, classWeights: 'balanced' },
  };
}

/** The streams of one face tell much the same story, so together they are expected to count as much as the voice. */
function expectedWeights(streams: readonly Stream[]): number[] {
  return streams.map((stream) => (isFaceStream(stream) ? 1 / streams.filter(isFaceStream).length : 1));
}

function weightsOf(members: readonly Fit[], streams: readonly Stream[]): number[] {
  const { model, heldOut } = members[0]!;
  const { logits: input, targets } = heldOut!;
  const dev = sequenceSet([{ rows: targets.length, input, targets }]);
  return weighStreams(
    members.map((member) => member.heldOut!),
    expectedWeights(streams),
    (logits) => posteriors(networkOf(model)!, logits),
    classWeightsOf(model.recipe.training, model.classes.length, dev),
  );
}

/** Members are kept in the cache, so the cells of an ablation train each stream's network once between them. */
export async function fitLate(
  workspace: Workspace,
  request: FitRequest,
  fitMember: (request: FitRequest) => Promise<Fit>,
): Promise<Fit> {
  const { recipe, dataset } = request;
  const streams = parseFeatureSet(recipe.features);
  const members: Fit[] = [];
  for (const [index, stream] of streams.entries()) {
    const own = { ...request, recipe: memberRecipe(recipe, stream, index) };
    const slot = slotFor<Fit>(workspace.cache, 'member', own);
    const known = slot.load();
    members.push(known ?? (await fitMember(own)));
    if (!known) slot.save(members[index]!);
  }
  if (members.length === 1) return members[0]!;
  const weights = weightsOf(members, streams);
  const join = async (models: readonly Model[]): Promise<Model> => {
    const network = joinTowers(
      models.map((model, index) => ({
        network: networkOf(model)!,
        weight: weights[index]!,
        gated: isFaceStream(streams[index]!),
      })),
    );
    const model = { ...models[0]!, recipe, moments: models.flatMap(({ moments }) => moments), classifier: { network } };
    if (dataset.task === 'segments') return model;
    return { ...model, decoder: await tunedDecoder(workspace, {}, model, dataset.dev) };
  };
  return {
    model: await join(members.map(({ model }) => model)),
    unsmoothed: members[0]!.unsmoothed && (await join(members.map(({ unsmoothed }) => unsmoothed!))),
    settings: Object.fromEntries(streams.map((stream, index) => [`${stream} weight`, weights[index]!])),
  };
}
