-- Command Line Flags
-- group: environment
SELECT jvm,
       name AS "Name",
       value AS "Value"
FROM (
  SELECT jvm, startTime_ns, name, iif(value, 'true', 'false') AS value FROM BooleanFlag
  UNION ALL SELECT jvm, startTime_ns, name, iif(newValue, 'true', 'false') FROM BooleanFlagChanged
  UNION ALL SELECT jvm, startTime_ns, name, value FROM DoubleFlag
  UNION ALL SELECT jvm, startTime_ns, name, newValue FROM DoubleFlagChanged
  UNION ALL SELECT jvm, startTime_ns, name, value FROM IntFlag
  UNION ALL SELECT jvm, startTime_ns, name, newValue FROM IntFlagChanged
  UNION ALL SELECT jvm, startTime_ns, name, value FROM LongFlag
  UNION ALL SELECT jvm, startTime_ns, name, newValue FROM LongFlagChanged
  UNION ALL SELECT jvm, startTime_ns, name, value FROM StringFlag
  UNION ALL SELECT jvm, startTime_ns, name, newValue FROM StringFlagChanged
  UNION ALL SELECT jvm, startTime_ns, name, value FROM UnsignedIntFlag
  UNION ALL SELECT jvm, startTime_ns, name, newValue FROM UnsignedIntFlagChanged
  UNION ALL SELECT jvm, startTime_ns, name, value FROM UnsignedLongFlag
  UNION ALL SELECT jvm, startTime_ns, name, newValue FROM UnsignedLongFlagChanged)
GROUP BY jvm, name HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, name
