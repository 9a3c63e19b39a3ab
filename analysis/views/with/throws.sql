-- The JDK writes an Error as one JavaErrorThrow and two JavaExceptionThrows. Here it counts once.
WITH throws AS (
  SELECT thrownClass, message, stackId, count FROM JavaErrorThrow_sums
  UNION ALL
  SELECT thrownClass, message, stackId, count FROM JavaExceptionThrow_sums
  WHERE topFrame IS NOT 'java.lang.Error.<init>'
    AND (jvm, thrownClass) NOT IN
        (SELECT jvm, thrownClass FROM JavaErrorThrow_sums WHERE thrownClass IS NOT NULL))
