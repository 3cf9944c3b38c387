// What the server sends. See views.py and editing/app.py.

interface Word {
  form: string;
  head: number | null;
  cells: Record<string, string | undefined>;
  guessed: string[];
  chances: Record<string, number | undefined>;
  heads: Record<number, number | undefined>;
}

interface Sentence {
  text: string;
  translation: string;
  rightToLeft: boolean;
  words: Word[];
}

interface OpenSentence extends Sentence {
  file: number;
  name: string;
  version: string;
  generation: number;
  done: boolean;
  note: string;
  malformed: string;
  columns: string[];
  choices: Record<string, string[] | undefined>;
  refusal?: string;
  fault?: number;
  finished?: boolean;
}

type Place = [file: number, name: string];

interface Listing {
  revision: number;
  folder: string;
  files: { name: string; source: string | null }[];
  sentences: [file: number, name: string, text: string, done: boolean, hasNote: boolean][];
  next: Place | null;
}

interface Status {
  revision: number;
  generation: number;
  done: number;
  total: number;
  model: "none" | "loading" | "ready";
  training: boolean;
  nextRound: number;
  lastRound: { held_out: number; before: number | null; after: number; tookOver: boolean } | null;
  metric: string;
  trouble: string;
  effort: [sentences: number, corrections: number][];
}
