-- title: The recording holds what look like secrets
-- evidence: {found:count} found, in: {places}. Anyone with the file can read them.
-- advice: Pass on only a redacted copy, and change these secrets if the file has been shared.
-- command: jfrkit shrink --redact {input} redacted.jfr
-- warning: found > 0
-- needs: InitialEnvironmentVariable InitialSystemProperty JVMInformation

-- A name is printed only if it looks like one, and holds no secret itself.
SELECT jvm, count(*) AS found, group_concat(place, ', ') FILTER (WHERE number <= 8) AS places, 0 AS score
FROM (SELECT jvm, place, row_number() OVER (PARTITION BY jvm ORDER BY place) AS number
      FROM (SELECT DISTINCT jvm, place || iif(
                name REGEXP '^[-\w.]{1,64}$' AND NOT EXISTS (
                    SELECT 1 FROM secrets AS other
                    WHERE other.jvm = secrets.jvm AND length(other.secret) > 3
                      AND instr(secrets.name, other.secret)),
                ' ' || name, '') AS place
            FROM secrets))
GROUP BY jvm
