// The only code that calls the WebAssembly module. `../wasm/src/exports.rs` is its other side.

/** What every call of this package throws. Its message names the cause. */
export class FurfiendError extends Error {
  override name = "FurfiendError";
}

interface Exports {
  memory: WebAssembly.Memory;
  input(length: number): number;
  request(): number;
  output_address(index: number): number;
  output_length(index: number): number;
  free_outputs(): void;
  animate(id: number, layers: number, seconds: number): number;
  finish(id: number): number;
  skin(id: number): number;
  step_fur(id: number, pixel: number, seconds: number): number;
  fur_table(id: number, coat: number): number;
}

/** A reply names each of its arrays by a number. */
export interface Reply<T> {
  value: T;
  array(index: number): ArrayBuffer;
}

/** One instance of the module. The page has one, and each worker its own. */
export class Module {
  readonly compiled: WebAssembly.Module;
  readonly exports: Exports;

  private constructor(compiled: WebAssembly.Module, instance: WebAssembly.Instance) {
    this.compiled = compiled;
    this.exports = instance.exports as unknown as Exports;
  }

  static async instantiate(compiled: WebAssembly.Module): Promise<Module> {
    return new Module(compiled, await WebAssembly.instantiate(compiled));
  }

  /** Sends a request, in which any typed array goes as it is. */
  request<T>(request: unknown): Reply<T> {
    const arrays: ArrayBufferView[] = [];
    const json = JSON.stringify(request, function (key, value: unknown) {
      // The value itself has been through `toJSON`, which Node's buffers have.
      const own: unknown = this[key];
      if (typeof own === "number" && !Number.isFinite(own)) {
        throw new FurfiendError(`${Array.isArray(this) ? "a number" : `\`${key}\``} is ${own}`);
      }
      if (typeof own === "string") return own.toWellFormed();
      return ArrayBuffer.isView(own) ? arrays.push(own) - 1 : value;
    });
    for (const array of [...arrays, new TextEncoder().encode(json)]) {
      const address = this.checked(this.exports.input(array.byteLength));
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      new Uint8Array(this.exports.memory.buffer, address).set(bytes);
    }
    const outputs = this.takeOutputs(this.checked(this.exports.request()));
    const value = JSON.parse(new TextDecoder().decode(outputs.pop())) as T;
    return { value, array: (index) => outputs[index] ?? new ArrayBuffer(0) };
  }

  /** What a function returned, unless that says it failed. */
  checked(result: number): number {
    if (result === -1) {
      throw new FurfiendError(new TextDecoder().decode(this.takeOutputs(1)[0]));
    }
    // An address past 2 GiB arrives as a negative number.
    return result >>> 0;
  }

  private takeOutputs(count: number): ArrayBuffer[] {
    const outputs = Array.from({ length: count }, (_, index) => {
      const start = this.exports.output_address(index) >>> 0;
      return this.exports.memory.buffer.slice(start, start + this.exports.output_length(index));
    });
    this.exports.free_outputs();
    return outputs;
  }
}
