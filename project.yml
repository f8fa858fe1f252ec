title: "spacy-primal"
description: "Train and evaluate a ranker of primal meanings, build a KB with it, and export the KB as RDF."

# Override any of these, as in: spacy project run train . --vars.train my/train.jsonl --vars.device cuda
vars:
  train: "assets/entries/train"
  test: "assets/entries/test.jsonl"
  # What the KB is built from.
  entries: "assets/entries"
  preset: "compact"
  # auto (a GPU if there is one), cpu, cuda or cuda:N
  device: "auto"
  seed: 0
  output: "output"
  # For `package`: the KB to carry, the pipeline's language, and the wheel's name and version.
  kb: "output/primal.kb"
  lang: "zh"
  package_name: "primal"
  package_version: "0.1.0"
  # For `learn`: labelled mentions, their language, and the KB to teach.
  mentions: "assets/documents/everyday-en.jsonl"
  mentions_lang: "en"
  mentions_kb: "spacy_primal/data/starter.kb"
  # For `wikipedia`: the address or path of a dump.
  dump: "https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2"
  # For `bundle`: the folder of public sets that docs/results.md describes.
  data: "../shared/data"
  # For `bundle`: WordNet 3.0's database files, as Debian's wordnet-base installs them.
  wordnet: "/usr/share/wordnet"

workflows:
  train:
    - fit
    - evaluate
    - build
    - export
  package:
    - assemble
    - wheel
  learn:
    - convert-mentions
    - train-pipe
  wikipedia:
    - build-wikipedia
    - export-wikipedia
  bundle:
    - bundle-pieces
    - bundle-model
    - bundle-linking
    - bundle-name-parts
    - bundle-near-names
    - bundle-kinds
    - bundle-starter
    - bundle-linking-weights

commands:
  - name: fit
    help: "Train a model on vars.train"
    script:
      - "python -m kb_builder train '${vars.train}' -o '${vars.output}/model' --preset ${vars.preset} --seed ${vars.seed} --device ${vars.device}"
    deps:
      - "${vars.train}"
    outputs:
      - "${vars.output}/model"

  # In deps, an item that is one whole variable stands last: spaCy's interpolation would join it to the next item.
  # This and `export` are never skipped, so that every run prints the results and where the outputs are.
  - name: evaluate
    help: "Measure the model on vars.test, which it did not train on"
    no_skip: true
    script:
      - "python -m kb_builder evaluate '${vars.test}' --model '${vars.output}/model' --device ${vars.device} --report '${vars.output}/evaluation.html'"
    deps:
      - "${vars.output}/model"
      - "${vars.test}"
    outputs:
      - "${vars.output}/evaluation.html"

  - name: build
    help: "Rank vars.entries into a KB"
    script:
      - "python -m kb_builder build '${vars.entries}' --model '${vars.output}/model' --device ${vars.device} -o '${vars.output}/primal.kb'"
    deps:
      - "${vars.output}/model"
      - "${vars.entries}"
    outputs:
      - "${vars.output}/primal.kb"

  - name: export
    help: "Write the KB as Turtle, and as a page to browse"
    no_skip: true
    script:
      - "python -m kb_builder export '${vars.output}/primal.kb' -o '${vars.output}/primal.ttl'"
      - "python -m kb_builder report '${vars.output}/primal.kb' -o '${vars.output}/primal.html'"
    deps:
      - "${vars.output}/primal.kb"
    outputs:
      - "${vars.output}/primal.ttl"
      - "${vars.output}/primal.html"

  - name: assemble
    help: "Save a pipeline that carries vars.kb"
    script:
      - "python -m spacy assemble configs/pipeline.cfg '${vars.output}/${vars.lang}-pipeline' --paths.kb '${vars.kb}' --nlp.lang ${vars.lang}"
    deps:
      - "configs/pipeline.cfg"
      - "${vars.kb}"
    outputs:
      - "${vars.output}/${vars.lang}-pipeline"

  - name: wheel
    help: "Package that pipeline as a wheel, which links wherever spacy-primal is installed. It needs `pip install build`"
    script:
      - "python -m spacy package '${vars.output}/${vars.lang}-pipeline' '${vars.output}' --name ${vars.package_name} --version ${vars.package_version} --build wheel --force"
    deps:
      - "${vars.output}/${vars.lang}-pipeline"
    outputs:
      - "${vars.output}/${vars.lang}_${vars.package_name}-${vars.package_version}/dist"

  - name: convert-mentions
    help: "Write vars.mentions as DocBins, with a fifth held out"
    script:
      - "python scripts/write_doc_bins.py '${vars.mentions}' '${vars.output}/mentions' --lang ${vars.mentions_lang}"
    deps:
      - "${vars.mentions}"
    outputs:
      - "${vars.output}/mentions"

  - name: train-pipe
    help: "Save a pipeline whose copy of vars.mentions_kb has learned from those mentions"
    script:
      - "python -m spacy train configs/train.cfg --output '${vars.output}/learned' --nlp.lang ${vars.mentions_lang} --paths.kb '${vars.mentions_kb}' --paths.train '${vars.output}/mentions/train.spacy' --paths.dev '${vars.output}/mentions/dev.spacy'"
    deps:
      - "configs/train.cfg"
      - "${vars.output}/mentions"
      - "${vars.mentions_kb}"
    outputs:
      - "${vars.output}/learned/model-last"

  # These list no deps or outputs: spaCy reads each listed file into memory for its checksum, and a dump has gigabytes.
  - name: build-wikipedia
    help: "Build a KB from the dump at vars.dump, with the bundled model"
    no_skip: true
    script:
      - "python scripts/build_from_dump.py '${vars.dump}' '${vars.output}/dumps' -o '${vars.output}/wikipedia.kb'"

  - name: export-wikipedia
    help: "Write that KB as RDF"
    no_skip: true
    script:
      - "python -m kb_builder export '${vars.output}/wikipedia.kb' -o '${vars.output}/wikipedia.ttl.gz'"

  # These write into spacy_primal/data/, and their result depends on the code, so they are never skipped.
  - name: bundle-pieces
    help: "Distil the piece embeddings from the sentence encoder (needs the extra `dev`)"
    no_skip: true
    script:
      - "python -m bundle.pieces '${vars.data}'"

  - name: bundle-model
    help: "Train the bundled ranker"
    no_skip: true
    script:
      - "python -m bundle.model '${vars.data}'"

  - name: bundle-linking
    help: "Train the networks of the `fast` context model. It goes on from its checkpoint after an interruption"
    no_skip: true
    script:
      - "python -m bundle.linking '${vars.data}'"

  - name: bundle-name-parts
    help: "Train the network that tells a whole name from a part of a longer one"
    no_skip: true
    script:
      - "python -m bundle.name_parts '${vars.data}'"

  - name: bundle-near-names
    help: "Fit the odds that a near name is the one meant"
    no_skip: true
    script:
      - "python -m bundle.near_names '${vars.data}'"

  - name: bundle-kinds
    help: "Train the network that tells people, places and organizations by their descriptions"
    no_skip: true
    script:
      - "python -m bundle.kinds '${vars.data}' '${vars.wordnet}'"

  - name: bundle-starter
    help: "Build the starter KB"
    no_skip: true
    script:
      - "python -m kb_builder build assets/entries -o spacy_primal/data/starter.kb"

  - name: bundle-linking-weights
    help: "Fit what the linker's signals count for. Run it again after a new ranker"
    no_skip: true
    script:
      - "python -m bundle.linking_weights '${vars.data}'"
