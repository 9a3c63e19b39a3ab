target_sources(jfrkit_convert PRIVATE
  names.c path_order.c profile.c sources.c
  collect/collect.c collect/constants.c collect/constants_merge.c collect/digest.c collect/facts.c
  collect/ledger.c collect/merge.c collect/native_leaks.c collect/notes.c collect/plan.c
  collect/request.c collect/settle.c collect/slices.c collect/spans.c collect/tally.c
  collect/tally_sums.c)
