"""Usage: agent_options.py LIBRARY

Gives the agent each of its commands and options through its C API, and prints the jfr_status of
each as JSON.
"""

import ctypes
import json
import os
import sys
import tempfile

OPTIONS = """
    jfr alloc alloc=0 alloc=512k live live=1m live,oldobjects=64 live,snapshot=0 live,snapshot=2m
    live,roots live,roots,rootspause=500ms,rootsmemory=1g
    event=cpu event=ctimer event=itimer event=cpu-clock
    event=wall event=alloc event=lock event=nativemem interval=5000000 interval=900us
    interval=2000000ns wall wall=20ms lock lock=0 lock=1ms nativemem nativemem=1m cstack=vm
    cstack=vmx cstack=dwarf cstack=fp cstack=no jstackdepth=64 chunksize=1m chunktime=5 chunktime=1h
    timeout=1d reply=reply
    no-such-option event=no-such-event cstack=no-such-mode interval=soon alloc=-1 loop=1m
""".split()
COMMANDS = [
    *("status", "dump", "stop", "start", "start,file=twice.jfr", "status", "dump"),
    *("dump,file=copy.jfr", "stop,file=last.jfr", "start,file=no/such/folder.jfr"),
    *("start,file=%p-%t-%%.jfr.gz", "stop", "start,loop=1m,file=%n.jfr.lz4", "stop"),
]


def main() -> None:
    agent = ctypes.CDLL(sys.argv[1])

    def execute(command: str) -> int:
        return int(agent.jfr_agent_execute(command.encode(), None, None))

    statuses = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        open("reply", "w").close()
        for number, command in enumerate(COMMANDS):
            statuses[f"{number}. {command}"] = [execute(command)]
        for option in OPTIONS:
            statuses[option] = [execute(f"start,{option},file=x.jfr"), execute("stop")]
    print(json.dumps(statuses, indent=1))


if __name__ == "__main__":
    main()
