/** The last few measurements of something that jitters. They are sorted only when a quantile is asked for. */
export class Window {
  size = 0;
  private readonly samples: Float64Array;
  private sorted: Float64Array;
  private next = 0;
  private isSorted = false;

  constructor(capacity: number) {
    this.samples = new Float64Array(capacity);
    this.sorted = new Float64Array(0);
  }

  add(sample: number): void {
    const { samples } = this;
    samples[this.next] = sample;
    this.next = (this.next + 1) % samples.length;
    this.size = Math.min(this.size + 1, samples.length);
    this.isSorted = false;
  }

  clear(): void {
    this.size = this.next = 0;
  }

  /** @param share From 0 for the least to 1 for the greatest. There must be a sample. */
  quantile(share: number): number {
    const { size, samples } = this;
    if (!this.isSorted) {
      if (this.sorted.length !== size) this.sorted = new Float64Array(size);
      for (let i = 0; i < size; i++) this.sorted[i] = samples[i];
      this.sorted.sort();
      this.isSorted = true;
    }
    return this.sorted[Math.round(share * (size - 1))];
  }
}
