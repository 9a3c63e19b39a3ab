target_sources(jfrkit_convert PRIVATE
  census.c event_walk.c java_names.c jvm_watch.c metadata.c print.c printer.c
  quantities.c summary.c summary_output.c kinds_on_offer.c text_cache.c value_json.c value_text.c
  table/cells.c table/columns.c table/rows.c table/sorter.c table/table.c table/tables.c)

jfrkit_python_test(fleet tests/fleet_test.py LABELS slow)
jfrkit_python_test(fleet_spark ../../examples/spark/tests/spark_test.py LABELS optional slow jvm
                   TIMEOUT 600)
