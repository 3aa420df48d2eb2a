"""The `pcalab` command. Each verb is a module with a `run`, imported only when it is asked for."""

import argparse
import atexit
import gc
import sys
from importlib import import_module
from pathlib import Path

LAB = "a folder of source/, such as 02-projection"


def parser() -> argparse.ArgumentParser:
    about = "Teach PCA with Jupyter. Run these in a course folder, but for init and demo."
    top = argparse.ArgumentParser(prog="pcalab", description=about)
    verbs = top.add_subparsers(dest="verb", metavar="COMMAND", required=True)

    def verb(name: str, summary: str, lab: bool = False) -> argparse.ArgumentParser:
        added = verbs.add_parser(name, help=summary, description=summary)
        if lab:
            added.add_argument("lab", metavar="LAB", help=LAB)
        return added

    init = verb("init", "write a new course folder")
    init.add_argument("folder", metavar="DIR", type=Path)
    demo = verb("demo", "build the labs and grade an example class, in a folder of its own")
    demo.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path("demo-course"))
    build = verb("build", "prove that solutions get full marks and blanks 0; write release/")
    build.add_argument("name", metavar="LAB", nargs="?", help=f"{LAB}; by default, all")
    handout = verb("handout", "pack released labs and the library into one zip for students")
    handout.add_argument("names", metavar="LAB", nargs="*", help=f"{LAB}; by default, all")
    site = verb("site", "write the lecture, the demos and released labs as a static site")
    site.add_argument("names", metavar="LAB", nargs="*", help=f"{LAB}; by default, all")
    roster = verb("roster", "read who is enrolled, with their names, ids and groups")
    roster.add_argument("path", metavar="FILE", type=Path, help="a gradebook export, or any CSV")
    roster.add_argument("--lab", dest="only", metavar="LAB", help="its groups are for this lab")
    roster.add_argument("--replace", action="store_true", help="drop students who are not in it")
    verb("status", "say what waits in each lab, and the command that comes next")
    collect = verb("collect", "put a download from the learning system into submitted/", lab=True)
    collect.add_argument("path", metavar="PATH", type=Path, help="a zip, or a folder of notebooks")
    collect.add_argument("--latest", action="store_true", help="count work that was seen before")
    grade = verb("grade", "mark the submissions that have changed, and write feedback", lab=True)
    grade.add_argument("--student", dest="only", metavar="ID", default="*", help="only this one")
    grade.add_argument("--force", action="store_true", help="mark unchanged work too")
    grade.add_argument(
        "--trust", action="store_true", help="go on even if this system cannot confine the code"
    )
    mark = verb("mark", "write pages for marking by question, and import their marks", lab=True)
    mark.add_argument(
        "files", metavar="FILE", type=Path, nargs="*", help="marks that a page saved, or a folder"
    )
    mark.add_argument("--markers", metavar="a,b", help="share the answers among these people")
    verb("report", "write one page about the class", lab=True)
    export = verb("export", "write the marks, and pack the feedback for upload")
    export.add_argument(
        "lab", metavar="LAB", nargs="?", help=f"{LAB}; by default, the term's table"
    )
    export.add_argument("--into", metavar="LMS.csv", type=Path, help="fill a copy of this export")
    export.add_argument("--column", metavar="NAME", help="the column of that file to fill")
    verb("upgrade", "bring a course from an earlier release up to date, and keep a copy")
    return top


def main(argv: list[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    verb = arguments.pop("verb")
    atexit.register(gc.freeze)  # or Python would search every library for garbage as it ends
    from pcalab_instructor import upgrades
    from pcalab_instructor.course import Course, CourseError

    try:
        if verb not in ("init", "demo"):
            course = Course.open()
            if verb != "upgrade":
                upgrades.require_current(course)
            if arguments.get("lab"):
                arguments["lab"] = course.lab(arguments["lab"])
            else:
                arguments["course"] = course
        return int(import_module(f"pcalab_instructor.commands.{verb}").run(**arguments))
    except (CourseError, OSError) as error:
        print(f"pcalab {verb}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"\npcalab {verb}: stopped. Run it again to finish.", file=sys.stderr)
        return 130
