/** What `decodeTogether` made of a file. */
export interface DecodedSound {
  readonly file: string;
  readonly packets: Uint8Array;
}
