import type { Sighting } from './tracker.js';

export class Liveliness {
  push(_sighting: Sighting): number {
    return 1;
  }
}
