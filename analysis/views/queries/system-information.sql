-- System Information
-- group: environment
-- layout: form
SELECT jvm,
       (SELECT last(totalSize_bytes, e.startTime_ns)
        FROM PhysicalMemory e WHERE e.jvm = j.jvm) AS "Total Physical Memory Size_bytes",
       (SELECT last(osVersion, e.startTime_ns)
        FROM OSInformation e WHERE e.jvm = j.jvm) AS "OS Version",
       (SELECT last(e.name, e.startTime_ns)
        FROM VirtualizationInformation e WHERE e.jvm = j.jvm) AS "Virtualization",
       (SELECT last(cpu, e.startTime_ns)
        FROM CPUInformation e WHERE e.jvm = j.jvm) AS "CPU Type",
       (SELECT last(cores, e.startTime_ns)
        FROM CPUInformation e WHERE e.jvm = j.jvm) AS "Number of Cores",
       (SELECT last(hwThreads, e.startTime_ns)
        FROM CPUInformation e WHERE e.jvm = j.jvm) AS "Number of Hardware Threads",
       (SELECT last(sockets, e.startTime_ns)
        FROM CPUInformation e WHERE e.jvm = j.jvm) AS "Number of Sockets",
       (SELECT last(description, e.startTime_ns)
        FROM CPUInformation e WHERE e.jvm = j.jvm) AS "CPU Description"
FROM (SELECT jvm FROM PhysicalMemory UNION SELECT jvm FROM OSInformation
      UNION SELECT jvm FROM CPUInformation UNION SELECT jvm FROM VirtualizationInformation) j
