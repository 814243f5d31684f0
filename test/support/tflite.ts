import { Random } from '../../src/core/random.js';

/**
 * FlatBuffers bytes for a tree. An object is a table whose keys are field numbers, a number is a scalar, an array is a
 * list of tables, and a typed array or string is a list of scalars.
 */
function flatbuffer(root) {
  const file = Buffer.alloc(2 ** 20);
  let end = 8;
  const reserve = (bytes) => {
    const start = Math.ceil((end + 4) / 16) * 16 - 4;
    end = start + bytes;
    return start;
  };
  const link = (at, value) => file.writeUInt32LE(write(value) - at, at);
  const write = (value) => {
    if (typeof value === 'string') return write(Buffer.from(value));
    if (Array.isArray(value) || ArrayBuffer.isView(value)) {
      const start = reserve(8 + (value.byteLength ?? 4 * value.length));
      file.writeUInt32LE(value.length, start);
      if (Array.isArray(value)) for (const [index, item] of value.entries()) link(start + 4 + 4 * index, item);
      else file.set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), start + 4);
      return start;
    }
    const fields = 8;
    const directory = reserve(4 + 2 * fields);
    const table = reserve(4 + 4 * fields);
    file.writeUInt16LE(4 + 2 * fields, directory);
    file.writeUInt16LE(4 + 4 * fields, directory + 2);
    file.writeInt32LE(table - directory, table);
    for (const [field, item] of Object.entries(value)) {
      file.writeUInt16LE(4 + 4 * field, directory + 4 + 2 * field);
      if (typeof item === 'number') file.writeInt32LE(item, table + 4 + 4 * field);
      else link(table + 4 + 4 * field, item);
    }
    return table;
  };
  link(0, root);
  file.write('TFL3', 4);
  return Uint8Array.from(file.subarray(0, end));
}

/** Builds a small TFLite model with random weights. Tensors are passed around as their numbers. */
export class ModelBuilder {
  shapes = [];
  tensors = [];
  buffers = [{}];
  operators = [];
  codes = [];
  random = new Random('model');

  constructor(height, width, channels) {
    this.input = this.tensor([1, height, width, channels]);
  }

  tensor(shape, values) {
    const buffer = values ? this.buffers.push({ 0: new Uint8Array(values.buffer) }) - 1 : 0;
    const type = values instanceof Int32Array ? 2 : 0;
    this.shapes.push(shape);
    return this.tensors.push({ 0: Int32Array.from(shape), 1: type, 2: buffer, 3: `t${this.tensors.length}` }) - 1;
  }

  weights(...shape) {
    const length = shape.reduce((a, b) => a * b);
    return this.tensor(
      shape,
      Float32Array.from({ length }, () => this.random.uniform(-0.4, 0.4)),
    );
  }

  operator(code, inputs, shape, optionsType = 0, options = {}) {
    const output = this.tensor(shape);
    const index = this.codes.push({ 0: code, 2: 1, 3: code }) - 1;
    this.operators.push({ 0: index, 1: Int32Array.from(inputs), 2: Int32Array.of(output), 3: optionsType, 4: options });
    return output;
  }

  windowed(input, size, stride, valid, channels = this.shapes[input][3]) {
    const side = (length) => Math.ceil((valid ? length - size + 1 : length) / stride);
    return [1, side(this.shapes[input][1]), side(this.shapes[input][2]), channels];
  }

  convolution(input, channels, { size = 1, stride = 1, valid = false, activation = 0, dilation = 1 } = {}) {
    const inputs = [input, this.weights(channels, size, size, this.shapes[input][3]), this.weights(channels)];
    const options = { 0: Number(valid), 1: stride, 2: stride, 3: activation, 4: dilation, 5: dilation };
    return this.operator(3, inputs, this.windowed(input, size, stride, valid, channels), 1, options);
  }

  depthwise(input, { size = 3, stride = 1, valid = false } = {}) {
    const channels = this.shapes[input][3];
    const inputs = [input, this.weights(1, size, size, channels), this.weights(channels)];
    const options = { 0: Number(valid), 1: stride, 2: stride, 3: 1 };
    return this.operator(4, inputs, this.windowed(input, size, stride, valid), 2, options);
  }

  maxPool(input) {
    return this.operator(17, [input], this.windowed(input, 2, 2, true), 5, { 0: 1, 1: 2, 2: 2, 3: 2, 4: 2 });
  }

  upsample(input) {
    const [, height, width, channels] = this.shapes[input];
    const size = this.tensor([2], Int32Array.of(2 * height, 2 * width));
    return this.operator(23, [input, size], [1, 2 * height, 2 * width, channels], 15, { 3: 1 });
  }

  padChannels(input, extra) {
    const amounts = this.tensor([4, 2], Int32Array.of(0, 0, 0, 0, 0, 0, 0, extra));
    return this.operator(34, [input, amounts], this.shapes[input].with(3, this.shapes[input][3] + extra));
  }

  add(a, b, activation = 0) {
    return this.operator(0, [a, b], this.shapes[a], 11, { 0: activation });
  }

  relu(input) {
    return this.operator(19, [input], this.shapes[input]);
  }

  prelu(input) {
    return this.operator(54, [input, this.weights(1, 1, this.shapes[input][3])], this.shapes[input]);
  }

  file(...outputs) {
    const graph = { 0: this.tensors, 1: Int32Array.of(this.input), 2: Int32Array.from(outputs), 3: this.operators };
    return flatbuffer({ 0: 3, 1: this.codes, 2: [graph], 4: this.buffers });
  }
}

/** A model with the inputs and outputs of a face mesh. */
export function tinyMesh(points = 478) {
  const model = new ModelBuilder(8, 8, 3);
  const stem = model.prelu(model.convolution(model.input, 4, { size: 3, stride: 2 }));
  const block = model.add(
    model.padChannels(model.maxPool(stem), 1),
    model.convolution(model.depthwise(stem, { stride: 2 }), 5),
  );
  const features = model.convolution(block, 1, { size: 2, valid: true });
  return model.file(model.convolution(features, 3 * points), model.convolution(features, 1));
}
