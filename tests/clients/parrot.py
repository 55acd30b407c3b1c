"""An XBoard engine that plays its side of the moves on its command line, in any variant."""

import sys

FEATURES = 'usermove=1 san=1 setboard=1 ping=1 colors=0 sigint=0 myname="Parrot"'
VARIANTS = "normal,fischerandom,suicide,crazyhouse,atomic,losers,3check,wildcastle"


def main(moves):
    ply, forced = 0, False
    for line in sys.stdin:
        command, _, rest = line.strip().partition(" ")
        if command == "protover":
            print(f'feature {FEATURES} variants="{VARIANTS}" done=1', flush=True)
        elif command == "ping":
            print(f"pong {rest}", flush=True)
        elif command == "quit":
            return
        elif command == "new":
            ply, forced = 0, False
        elif command in ("force", "go"):
            forced = command == "force"
        elif command == "usermove":
            ply += 1
        if command in ("go", "usermove") and not forced and ply < len(moves):
            print(f"move {moves[ply]}", flush=True)
            ply += 1


if __name__ == "__main__":
    main(sys.argv[1:])
