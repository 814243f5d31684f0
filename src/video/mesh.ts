import { fileError, InputError } from '../core/errors.js';
import type { Picture } from '../core/picture.js';
import { Cropper } from '../kernels/crop.js';
import { Graph } from '../kernels/graph/graph.js';
import { demand } from '../kernels/graph/tflite.js';
import { bundledFaceModel, readMeshModel } from './face-models.js';
import { type FaceRegion, MESH_POINTS } from './region.js';

/** The newer mesh appends ten iris points to the same 468. */
const POINTS_WITH_IRISES = 478;

export interface LocatedFace {
  /** x, y and depth of each mesh point, in picture pixels. Depth grows away from the camera. */
  readonly points: Float32Array;
  /** How sure the network is that the region holds a face, from 0 to 1. */
  readonly presence: number;
}

/** MediaPipe's face mesh. */
export class FaceMesh {
  private readonly graph: Graph;
  private readonly cropper: Cropper;

  /** `modelPath` names a `face_landmarker.task` or a mesh's `.tflite` to use in place of the bundled mesh. */
  constructor(modelPath?: string) {
    this.graph = modelPath === undefined ? new Graph(bundledFaceModel('mesh')) : loadMesh(modelPath);
    this.cropper = new Cropper(this.graph.heap, this.graph.input, 0);
  }

  locate(picture: Picture, region: FaceRegion): LocatedFace {
    this.cropper.crop(picture, region);
    this.graph.run();
    const side = this.graph.input.width;
    const scale = region.size / side;
    const cos = scale * Math.cos(region.angle);
    const sin = scale * Math.sin(region.angle);
    const points = this.graph.output(0).subarray(0, 3 * MESH_POINTS);
    for (let i = 0; i < points.length; i += 3) {
      const across = points[i]! - side / 2;
      const down = points[i + 1]! - side / 2;
      points[i] = region.x + cos * across - sin * down;
      points[i + 1] = region.y + sin * across + cos * down;
      points[i + 2]! *= scale;
    }
    return { points, presence: 1 / (1 + Math.exp(-this.graph.output(1)[0]!)) };
  }
}

function loadMesh(path: string): Graph {
  try {
    const graph = new Graph(readMeshModel(path));
    const { width, height, channels } = graph.input;
    demand(width === height && width % 8 === 0 && channels === 3, 'does not take a square colour picture');
    graph.run();
    const points = graph.output(0);
    const presence = graph.output(1);
    const isMesh = [MESH_POINTS, POINTS_WITH_IRISES].includes(points.length / 3) && presence.length === 1;
    demand(isMesh, `does not give ${MESH_POINTS} or ${POINTS_WITH_IRISES} points and a score`);
    demand([...points, ...presence].every(Number.isFinite), 'has damaged weights');
    return graph;
  } catch (error) {
    if (!(error instanceof InputError)) throw fileError(path, error);
    const advice = "Give MediaPipe's face_landmarker.task, or the mesh's .tflite from it";
    throw new InputError(`${path}: not a usable face model: ${error.message}. ${advice}.`, { cause: error });
  }
}
