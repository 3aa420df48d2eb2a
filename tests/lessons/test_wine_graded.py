"""Lab 1's hidden trial, and a cell that a slip has stopped, in both graders."""

import json
import shutil

from corpus.wine import GROUPS, MEANS, VALUES
from courses import Work, by_student, command, new_lab, scores
from pcalab_instructor.commands import grade
from pcalab_instructor.course import Course
from pcalab_instructor.records import gradebook


def test_plain_nbgrader_gives_the_same_marks(tmp_path):
    lab = new_lab(tmp_path / "ours", "01-wine")
    work = Work(
        lab,
        class_means=f"%matplotlib inline\n{GROUPS}.mean()\nclass_means = np.array(copied)",
        eigenpairs=f"eigen_vals, eigen_vecs = vals[::-1], vecs[:, ::-1]\nprint({VALUES})",
        project="W_3D = eigen_vecs[:3]\nZ_pca = Z @ W_3D",
    )
    work.add(f"copied = {MEANS}").add("vals, vecs = np.linalg.eigh(R)", after="test-standardise")
    work.submit("ada")
    grade.run(lab)
    marks = scores(by_student(lab)["ada"])
    assert marks == [0, 3, 1, 2, 4, 2, 1, 3]

    shutil.copytree(lab.course.root / "source", tmp_path / "source")
    (tmp_path / "submitted/ada/01-wine").mkdir(parents=True)
    work.cells[:] = [  # the plots and demos would only make this slow
        cell
        for cell in work.cells
        if "lesson-only" not in cell["metadata"].get("tags", []) or "mask" in str(cell["source"])
    ]
    (tmp_path / "submitted/ada/01-wine/Lab01.ipynb").write_text(json.dumps(work.notebook))
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'pcalab'")
    command("nbgrader generate_assignment 01-wine", tmp_path)
    command("nbgrader autograde 01-wine", tmp_path)
    with gradebook.opened(Course.open(tmp_path)) as book:
        plain = gradebook.auto_scores(book, lab)["ada"]
    assert [plain[q.name] for q in by_student(lab)["ada"].questions if not q.manual] == marks
