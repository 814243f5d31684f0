// A model as a safetensors file. Later releases must open version 1: add optional fields, and never change a meaning.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { decoderSchema } from '../../classify/decoding/decoder.js';
import { networkSchema, towerSchema } from '../../classify/network/spec.js';
import { checkNetwork } from '../../classify/network/weights.js';
import { checkSvm, svmModelSchema } from '../../classify/svm/svm.js';
import { sum } from '../../core/collections.js';
import { InputError, messageOf } from '../../core/errors.js';
import { GARBAGE } from '../../core/events.js';
import type { Tensors } from '../../core/tensor.js';
import { appearBasisFrom } from '../../video/appear.js';
import { shapeBasisFrom } from '../../video/shape.js';
import { inputWidths, streamWidths } from '../features/fuse.js';
import { STREAMS } from '../features/streams.js';
import { resolveRecipe, streamsOf } from '../recipes/resolve.js';
import { recipeSchema } from '../recipes/schema.js';
import type { Model } from './model.js';
import {
  decodeSafetensors,
  encodeSafetensors,
  isSafetensors,
  type Safetensors,
  type StoredTensor,
} from './safetensors.js';

const FORMAT = 'vocalburst-model';
const VERSION = 1;
const FACE_MODEL = 'face_model';

const count = z.int().min(1);

/** What the file says besides its tensors. */
const descriptionSchema = z.object({
  recipe: recipeSchema,
  classes: z.array(z.string()).min(2),
  classifier: z.union([
    z.object({
      network: z.object({
        spec: networkSchema,
        inputs: count,
        classes: count,
        groups: z.array(count).optional(),
        towers: z.array(towerSchema).min(2).max(STREAMS.length).optional(),
      }),
    }),
    z.object({ svm: svmModelSchema }),
  ]),
  decoder: decoderSchema,
  window: count.optional(),
  provenance: z.object({ seed: z.number(), recordings: z.array(z.string()), speakers: z.array(z.string()) }),
});

/** Safetensors has no checksum of its own, and a damaged weight would give a believable result. */
function checksum(description: string, tensors: Safetensors['tensors']): string {
  const hash = createHash('sha256').update(description);
  for (const name of [...tensors.keys()].sort()) hash.update(name).update(tensors.get(name)!.data);
  return hash.digest('hex');
}

export function encodeModel(model: Model): Buffer {
  const tensors = new Map<string, StoredTensor>();
  const add = (group: string, members: Tensors = {}): void => {
    for (const [name, tensor] of Object.entries(members)) tensors.set(`${group}.${name}`, tensor);
  };
  const { classifier, bases, moments, faceModel } = model;
  add('classifier', 'svm' in classifier ? classifier.svm.weights : classifier.network.weights);
  for (const [index, stream] of streamsOf(model.recipe).entries()) {
    const { mean, scale } = moments[index]!;
    add(`moments.${stream}`, {
      mean: { shape: [mean.length], data: mean },
      scale: { shape: [scale.length], data: scale },
    });
    if (stream === 'shape' || stream === 'appear') add(stream, bases[stream]);
  }
  if (faceModel) tensors.set(FACE_MODEL, { shape: [faceModel.length], data: faceModel });
  const description = JSON.stringify(descriptionSchema.parse(model));
  const metadata = {
    format: FORMAT,
    version: `${VERSION}`,
    model: description,
    sha256: checksum(description, tensors),
  };
  return encodeSafetensors({ metadata, tensors });
}

function assemble({ metadata, tensors }: Safetensors): Model {
  const group = (prefix: string): Tensors => {
    const members = [...tensors].flatMap(([name, { shape, data }]) =>
      name.startsWith(`${prefix}.`) && data instanceof Float32Array
        ? [[name.slice(prefix.length + 1), { shape, data }]]
        : [],
    );
    return Object.fromEntries(members);
  };
  const { classifier, ...description } = descriptionSchema.parse(JSON.parse(metadata.model!));
  const recipe = resolveRecipe(description.recipe);
  const streams = streamsOf(recipe);
  const moments = streamWidths(recipe).map((width, index) => {
    const { mean, scale } = group(`moments.${streams[index]}`);
    if (mean?.data.length !== width || scale?.data.length !== width)
      throw new Error('its z-scores do not fit its features');
    return { mean: mean.data, scale: scale.data };
  });
  const weights = group('classifier');
  const faceModel = tensors.get(FACE_MODEL)?.data;
  return {
    ...description,
    recipe,
    moments,
    bases: {
      shape: streams.includes('shape') ? shapeBasisFrom(group('shape'), recipe.shape) : undefined,
      appear: streams.includes('appear') ? appearBasisFrom(group('appear'), recipe.appear) : undefined,
    },
    classifier:
      'svm' in classifier ? { svm: { ...classifier.svm, weights } } : { network: { ...classifier.network, weights } },
    faceModel: faceModel instanceof Uint8Array ? faceModel : undefined,
  };
}

/** Throws unless the parts of a model fit together. */
function checkModel({ recipe, classes, classifier, decoder, window }: Model): void {
  const inputs = sum(inputWidths(recipe));
  const expect = (holds: boolean, part: string): void => {
    if (!holds) throw new Error(`its ${part} does not fit its recipe and classes`);
  };
  if ('svm' in classifier) {
    checkSvm(classifier.svm, inputs);
    expect(recipe.classifier === 'svm' && classifier.svm.classes === classes.length, 'SVM');
  } else {
    const { network } = classifier;
    checkNetwork(network);
    expect(
      recipe.classifier === 'network' && network.inputs === inputs && network.classes === classes.length,
      'network',
    );
  }
  expect(decoder.classes.length === classes.filter((label) => label !== GARBAGE).length, 'decoder');
  expect(recipe.task === 'frames' ? classes[0] === GARBAGE : window !== undefined, 'task');
}

/** Runs a step of reading, and reports whatever goes wrong in it as damage to the file. */
function reading<Result>(name: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new InputError(`${name}: the model is damaged: ${cause.replace(/\s+/g, ' ').slice(0, 200)}`);
  }
}

/** The model in a file's bytes. `name` is for the error. */
export function decodeModel(bytes: Buffer, name: string): Model {
  const file = isSafetensors(bytes) ? reading(name, () => decodeSafetensors(bytes)) : undefined;
  if (file?.metadata.format !== FORMAT)
    throw new InputError(`${name}: not a vocalburst model. Make one with "vocalburst train".`);
  const { version, model: description = '', sha256 } = file.metadata;
  if (Number(version) > VERSION)
    throw new InputError(`${name}: a model of version ${version} needs a newer vocalburst.`);
  return reading(name, () => {
    if (sha256 !== checksum(description, file.tensors)) throw new Error('its checksum is wrong');
    const model = assemble(file);
    checkModel(model);
    return model;
  });
}
