// What the labels, tags and features of Universal Dependencies mean, in plain words.
// In an example, the word in [brackets] is the one that has the label.

const RELATIONS = new Map(Object.entries({
  acl: "A clause that describes a noun: a chance to [win].",
  advcl: "A clause that tells when, why, how or on what condition: stay in if it [rains].",
  advmod: "An adverb that modifies its head: run [fast].",
  amod: "An adjective that modifies a noun: a [red] door.",
  appos: "A second name for the noun before it: Ana, my [sister].",
  aux: "A helping verb, for tense, mood or the like: she [has] left.",
  case: "A preposition or similar marker of a noun's role: [in] Paris.",
  cc: "A word such as “and” or “or”, attached to the item that it introduces: tea [and] cake.",
  ccomp: "A clause that completes its head and has its own subject: she said that he [left].",
  clf: "A classifier: a word for the kind of thing that is counted, as in Chinese.",
  compound: "A part of a compound, such as a noun before a noun: a [phone] book.",
  conj: "A later item of a coordination, attached to the first: tea and [cake].",
  cop: "A linking verb, attached to what is said of the subject: she [is] happy.",
  csubj: "A subject that is a whole clause: what she [said] is true.",
  dep: "A dependent for which no more exact relation could be found.",
  det: "A determiner, which tells which one is meant: [the] door.",
  discourse: "An interjection or filler outside the sentence's grammar: [well], I agree.",
  dislocated: "A phrase set at the edge of a clause, and often taken up inside it: that [film], I loved it.",
  expl: "A placeholder with no meaning of its own: [there] is a problem.",
  fixed: "A later word of a set phrase that acts as one function word: because [of].",
  flat: "A later word of a name or another phrase with no clear head: Ada [Lovelace].",
  goeswith: "A later piece of a word that was split by mistake: with [out].",
  iobj: "An indirect object, usually the one who receives: give [her] a book.",
  list: "A later item of a loose list, such as the lines of a signature.",
  mark: "A word that opens a subordinate clause: [if] it rains; [to] leave.",
  nmod: "A noun phrase that modifies another noun: a cup of [tea].",
  nsubj: "The subject, a noun or a pronoun: [she] sleeps.",
  nummod: "A number that counts a noun: [three] cats.",
  obj: "The direct object: buy [bread].",
  obl: "A noun phrase, often with a preposition, that modifies a verb, adjective or adverb: sleep at [home].",
  orphan: "A word whose own head was left out: Ana had tea, and Bo [coffee].",
  parataxis: "A clause set beside another with no linking word: it is late, I [think].",
  punct: "Punctuation, attached to the head of the phrase that it sets off.",
  ref: "Leads from a noun to the relative pronoun that stands for it: the book [that] I read.",
  reparandum: "Words that the speaker then corrects: turn [left], no, right.",
  root: "The head of the whole sentence, usually its main verb.",
  vocative: "The one who is addressed: [Ana], come here.",
  xcomp: "A verb or other predicate that takes its subject from the clause above: she wants to [leave].",
}));

const SUBTYPES = new Map(Object.entries({
  "acl:relcl": "A relative clause, which describes a noun: the book that I [read].",
  "advcl:cleft": "The clause after the part that a cleft sentence stresses: it was Ana who [called].",
  "advcl:relcl": "A relative clause that comments on a whole clause: he won, which [pleased] us.",
  "advmod:emph": "A word that stresses its head: [even] Ana came.",
  "aux:caus": "A helping verb that means making someone do something.",
  "aux:pass": "The helping verb of a passive: it [was] eaten.",
  "aux:tense": "A helping verb that forms a tense.",
  "cc:preconj": "The first half of a paired conjunction: [both] tea and cake.",
  "compound:prt": "The particle of a phrasal verb: give [up].",
  "csubj:outer": "A clause as the subject of “be”, when what follows is a clause too: to [see] is to believe.",
  "csubj:pass": "A clause as the subject of a passive: that he [lied] was known.",
  "csubj:xsubj": "A clause as the understood subject of a verb that has none of its own.",
  "det:predet": "A word that stands before the determiner: [all] the doors.",
  "expl:pass": "A reflexive pronoun that only makes the verb passive.",
  "expl:pv": "A reflexive pronoun that is part of the verb and has no role of its own.",
  "flat:foreign": "A later word of a phrase in another language.",
  "flat:name": "A later word of a name: Ada [Lovelace].",
  "nmod:desc": "A title or description that goes with a name: [Doctor] Lee.",
  "nmod:npmod": "A noun phrase that modifies a noun with no preposition: five dollars a [share].",
  "nmod:poss": "A possessor: [her] book; [Ana]'s book.",
  "nmod:tmod": "A noun phrase that gives a noun's time: the meeting [tomorrow].",
  "nmod:unmarked": "A noun phrase that modifies a noun with no preposition: the meeting [tomorrow].",
  "nsubj:outer": "The subject of “be”, when what follows is a clause: the [trouble] is that he left.",
  "nsubj:pass": "The subject of a passive: the [cake] was eaten.",
  "nsubj:xsubj": "The understood subject of a verb that has none of its own: in “[she] wants to leave”, she also does the leaving.",
  "obl:agent": "The doer in a passive: eaten by [mice].",
  "obl:arg": "A noun phrase with a preposition that the verb requires: rely on [friends].",
  "obl:mod": "A noun phrase that adds a circumstance, and could be left out.",
  "obl:npmod": "A noun phrase that acts as an adverb, with no preposition: five [years] old.",
  "obl:tmod": "A noun phrase that tells when: she left [yesterday].",
  "obl:unmarked": "A noun phrase that acts as an adverb, with no preposition: she left last [week].",
}));

// In the enhanced graph, these take a preposition, a conjunction or a case as their subtype.
const MARKED = new Set(["acl", "advcl", "conj", "nmod", "obl"]);

const TAGS = new Map(Object.entries({
  ADJ: "An adjective: big, old, green.",
  ADP: "A preposition or postposition: in, to, during.",
  ADV: "An adverb: very, soon, where.",
  AUX: "A helping or linking verb: is, has, will.",
  CCONJ: "A conjunction that joins equals: and, or, but.",
  DET: "A determiner: the, a, this.",
  INTJ: "An interjection: oh, yes, hello.",
  NOUN: "A common noun: girl, tree, idea.",
  NUM: "A number: 4, seven, IV.",
  PART: "A particle, a small grammatical word that fits no other class: not, 's, the “to” before a verb.",
  PRON: "A pronoun: she, myself, who.",
  PROPN: "A proper noun, or a part of one: Ana, London.",
  PUNCT: "A punctuation mark.",
  SCONJ: "A conjunction that opens a subordinate clause: if, because, that.",
  SYM: "A symbol: $, %, an emoji.",
  VERB: "A main verb: run, ate, thinking.",
  X: "A word that fits no class, such as a fragment or a foreign word.",
}));

const FEATURES = new Map(Object.entries({
  Abbr: { Yes: "abbreviation" },
  Animacy: { Anim: "animate", Inan: "inanimate", Hum: "human" },
  Aspect: { Imp: "imperfective", Perf: "perfective", Prog: "progressive", Hab: "habitual" },
  Case: {
    Nom: "nominative (subject form)", Acc: "accusative (object form)", Gen: "genitive", Dat: "dative",
    Ins: "instrumental", Loc: "locative", Abl: "ablative", Voc: "vocative",
  },
  Definite: { Def: "definite", Ind: "indefinite" },
  Degree: { Pos: "plain degree", Cmp: "comparative", Sup: "superlative" },
  Foreign: { Yes: "foreign word" },
  Gender: { Masc: "masculine", Fem: "feminine", Neut: "neuter", Com: "common gender" },
  Mood: { Ind: "indicative", Imp: "imperative", Sub: "subjunctive", Cnd: "conditional" },
  Number: { Sing: "singular", Plur: "plural", Dual: "dual", Ptan: "always plural" },
  NumForm: { Digit: "in digits", Word: "spelt out", Roman: "Roman numeral", Combi: "digits and letters" },
  NumType: { Card: "cardinal number", Ord: "ordinal number", Mult: "number of times", Frac: "fraction" },
  Person: { 1: "first person", 2: "second person", 3: "third person" },
  Polarity: { Neg: "negative", Pos: "affirmative" },
  Poss: { Yes: "possessive" },
  PronType: {
    Prs: "personal", Art: "article", Dem: "demonstrative", Int: "interrogative", Rel: "relative",
    Ind: "indefinite", Neg: "negative", Tot: "all or every", Rcp: "reciprocal", Emp: "emphatic",
  },
  Reflex: { Yes: "reflexive" },
  Style: { Arch: "archaic", Coll: "colloquial", Expr: "expressive", Slng: "slang", Vrnc: "vernacular" },
  Tense: { Pres: "present", Past: "past", Fut: "future", Imp: "imperfect" },
  Typo: { Yes: "misspelt" },
  VerbForm: { Fin: "finite", Inf: "infinitive", Part: "participle", Ger: "gerund", Conv: "converb" },
  Voice: { Act: "active", Pass: "passive", Mid: "middle" },
}).flatMap(([name, values]) => Object.entries(values).map(([value, words]) => [`${name}=${value}`, words])));

export const LINES = {
  basic: "Each word depends on one other word, its head. An arrow leads from the head to the dependent, and its label names their relation.",
  doubtful: "The model gives this arc's head or label a probability below 0.8, so it is the first place to look for a mistake.",
  enhanced: "The enhanced graph repeats the tree and adds what a reader understands without being told, such as a subject that two verbs share. A word may have several heads there.",
  added: "The enhanced graph has this arc, and the tree lacks it or labels it otherwise.",
};

export function relation(label, isEnhanced = false) {
  if (label.includes(">")) return "A path through a word that was left out, with a label for each step.";
  const [base, ...rest] = label.split(":");
  if (!RELATIONS.has(base)) return "This label is not one of Universal Dependencies.";
  if (rest.length === 0) return RELATIONS.get(base);
  const known = SUBTYPES.get(label) ?? SUBTYPES.get(`${base}:${rest.at(-1)}`);
  if (known) return known;
  const subtype = rest.join(", ").replaceAll("_", " ");
  return isEnhanced && MARKED.has(base)
    ? `${RELATIONS.get(base)} Here it is marked by “${subtype}”.`
    : `${RELATIONS.get(base)} The subtype “${subtype}” is this treebank's own.`;
}

export function tag(upos) {
  return TAGS.get(upos) ?? "This tag is not one of Universal Dependencies.";
}

// Undefined for a feature that only its treebank's documentation explains.
export function feature(item) {
  return item.startsWith("ExtPos=") ? `its phrase acts as ${item.split("=")[1]}` : FEATURES.get(item);
}
