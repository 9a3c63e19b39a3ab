target_sources(jfrkit_convert PRIVATE
  names.c path_order.c profile.c sources.c
  collect/collect.c collect/constants.c collect/constants_merge.c collect/digest.c collect/facts.c
  collect/ledger.c collect/merge.c collect/native_leaks.c collect/notes.c collect/plan.c
  collect/request.c collect/settle.c collect/slices.c collect/spans.c collect/stack_pool.c
  collect/tally.c collect/tally_sums.c)

jfrkit_unit_test(profile_model SOURCES tests/model_test.c LINK jfrkit_convert)
jfrkit_python_test(profile_kinds tests/kinds_test.py)
jfrkit_python_test(profile_oracle tests/oracle_test.py LABELS jvm)
jfrkit_python_test(profile_corpus tests/corpus_test.py LABELS corpus jvm)
