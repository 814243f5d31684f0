export const LAYOUTS = ['annotations', 'folders', 'table'] as const;
/** Media with annotation files, a folder for each class, or a table of labels. */
export type Layout = (typeof LAYOUTS)[number];

/** Each has a folder under `corpora/` with its page and label map. */
export const KNOWN_CORPORA = ['ami', 'sspnet', 'switchboard', 'podcastfillers', 'mahnob', 'avic', 'sewa'] as const;
export type KnownCorpus = (typeof KNOWN_CORPORA)[number];

/** What can become of a text that the label map does not know. */
export const UNMAPPED = ['drop', 'keep', 'garbage', 'ignore'] as const;
export type Unmapped = (typeof UNMAPPED)[number];

/** Which time of a recording counts as coded. */
export const CODED = ['auto', 'whole', 'annotated'] as const;
export type Coded = (typeof CODED)[number];
