import pytest

from tests.support.documents import URL, read_page

LEAD = "The first sentence is long enough to be taken for the start of an article."
CODE = "x = 1\ny = 2"


def read_body(html, url=URL):
    return read_page(f"<title>Guide</title><main><p>{LEAD}</p>{html}<p>{LEAD}</p></main>", url)


def markdown_of(html, url=URL):
    page = read_body(html, url)
    markdown = page.markdown or page.text
    return markdown.removeprefix(LEAD).removesuffix(LEAD).strip()


def test_each_cell_stands_in_its_column():
    rows = [
        "<th rowspan=2>Town</th><th colspan=2>Rain</th><th rowspan=2></th><th rowspan=0>Note</th>",
        "<th>May</th><th>June</th>",
        "<td rowspan=2>Ely</td><td>1</td><td rowspan=2>2</td><td>a</td>",
        "<td>3</td><td>b</td>",
    ]
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    assert markdown_of(f"<table>{table}<tfoot><tr><td colspan=4>All</td><td>6</table>") == (
        "| Town | Rain |  |  | Note |\n| --- | --- | --- | --- | --- |\n|  | May | June |  |  |\n"
        "| Ely | 1 | 2 | a |  |\n|  | 3 |  | b |  |\n| All |  |  |  | 6 |"
    )


def test_a_table_of_huge_spans_stays_small():
    rows = "".join(f"<tr><td rowspan=60000 colspan=999>cell {n}</td></tr>" for n in range(2000))
    assert len(markdown_of(f"<table>{rows}</table>")) < len(rows)


@pytest.mark.parametrize(
    "html",
    [
        f'<pre><code class="hljs language-python">{CODE}</code></pre>',
        f'<pre class="brush: python; gutter: true">{CODE}</pre>',
        '<div class="highlight-python"><div class="highlight"><pre><span class="linenos">1</span>'
        'x = 1\n<span class="linenos">2</span>y = 2</pre></div></div>',
        '<div class="highlight-python"><table><tr><td class="linenos"><div><pre>1\n2</pre></div>'
        f'</td><td class="code"><div class="highlight"><pre>{CODE}</pre></div></td></table></div>',
        '<figure class="highlight python"><table><tr><td class="gutter"><pre><span>1</span><br>'
        "<span>2</span><br></pre></td><td><pre>x = 1<br>y = 2<br></pre></td></tr></table></figure>",
        '<pre><code data-lang="python"><table><tr><td class="rouge-gutter"><pre>1\n2</pre></td>'
        f"<td><pre>{CODE}</pre></td></tr></table></code></pre>",
        f'<table><tr><td><pre>9\n10</pre></td><td><pre class="lang-python">{CODE}</pre></table>',
        f'<pre><code class="language-python">{CODE}</code>'
        '<ul class="pre-numbering"><li>1</li><li>2</li></ul></pre>',
        f'<div class="language-python line-numbers-mode"><pre>{CODE}</pre>'
        '<div class="line-numbers-wrapper"><span>1</span><br><span>2</span></div></div>',
        '<pre class="language-python"><div>x = 1</div><div>y = 2</div></pre>',
    ],
)
def test_code_is_fenced_with_its_language_and_without_line_numbers(html):
    assert markdown_of(html) == f"```python\n{CODE}\n```"
    assert read_body(html).text == f"{LEAD}\n{CODE}\n{LEAD}"


def test_numbers_that_are_the_code_itself_stay():
    html = '<div class="line-numbers"><pre class="line-numbers"><span>1</span>\n2</pre></div>'
    assert markdown_of(html) == "```\n1\n2\n```"


TEX = r"\sum_{i} a_i"
MATHML = "<mrow><msub><mo>∑</mo><mi>i</mi></msub><msub><mi>a</mi><mi>i</mi></msub></mrow>"
ANNOTATED = (
    f'<math><semantics>{MATHML}<annotation encoding="application/x-tex">{TEX}</annotation>'
    "</semantics></math>"
)
LOADER = '<script src="/mathjax/tex-chtml.js"></script>'


@pytest.mark.parametrize(
    "formula",
    [
        ANNOTATED,
        f'<span class="katex"><span class="katex-mathml">{ANNOTATED}</span>'
        '<span class="katex-html" aria-hidden="true">∑iai</span></span>',
        f'<span class="MathJax_Preview">{TEX}</span><span class="MathJax"><nobr>∑iai</nobr>'
        f'<span><math>{MATHML}</math></span></span><script type="math/tex">{TEX}</script>',
        "<mjx-container><mjx-math>∑iai</mjx-math><mjx-assistive-mml>"
        f'<math data-latex="{TEX}">{MATHML}</math></mjx-assistive-mml></mjx-container>',
        f'<span class="mwe-math-element"><span><math alttext="{TEX}">{MATHML}</math></span>'
        f'<img src="/f.svg" alt="{TEX}"></span>',
        rf"\({TEX}\){LOADER}",
        f"$${TEX}$${LOADER}",
    ],
)
def test_a_formula_is_its_tex_once(formula):
    html = f"<p>The total is {formula}, as before.</p>"
    assert markdown_of(html) == f"The total is $`{TEX}`$, as before."
    assert f"The total is ${TEX}$, as before." in read_body(html).text


def test_mathml_without_its_source_is_converted():
    fraction = "<mfrac><mn>1</mn><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></mfrac>"
    assert markdown_of(f"<p>So <math>{fraction}</math>.</p>") == r"So $\frac{1}{\sqrt{x^{2}}}$."


def test_prices_and_code_are_no_formulas():
    page = read_body(rf"{LOADER}<p>It is $5 or $6, says <code>\(a\)</code> today.</p>")
    assert r"It is $5 or $6, says \(a\) today." in page.text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>3</sup>", "10^3"),
        ("10<sup>−3</sup>", "10^−3"),
        ("2<sup><i>n</i>+1</sup>", "2^(n+1)"),
        ("101<sub>2</sub>", "101_2"),
        ("CO<sub>2</sub>", "CO2"),
        ("1<sup>st</sup>", "1st"),
        ("Tea<sup>®</sup>", "Tea®"),
        ('tea<sup><a href="#n1">1</a></sup>', "tea[1]"),
        ('tea<a href="#n1"><sup>1</sup></a>', "tea[1]"),
        ('tea<a class="footnote-ref" href="notes.html#n1">1</a>', "tea[1]"),
        ('tea<sup><a href="#n1">[1]</a></sup>', "tea[1]"),
        ('tea<sup>[<a href="#n1">1</a>]</sup>', "tea[1]"),
    ],
)
def test_raised_and_lowered_text_is_not_glued_to_its_word(html, text):
    assert f"We measured {text} of it." in read_body(f"<p>We measured {html} of it.</p>").text


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<a href="../a b.html#c">it </a>', "[it](http://site.test/a%20b.html#c) "),
        ('<a href="#top"><code>f()</code> [x]</a>', rf"[`f()` \[x\]]({URL}#top)"),
        ('<a href="/Tea_(drink)">tea</a>', "[tea](http://site.test/Tea_(drink))"),
        ('<a href="/a)">tea</a>', "[tea](http://site.test/a%29)"),
        ('<a href="javascript:go()">tea</a>', "tea"),
        ('<img src="map.png" alt="A map">', "![A map](http://site.test/dir/map.png)"),
        ('<img src="data:image/png;base64,AAAA" alt="A map"><img src="line.png">', "![A map]()"),
        ('<a href="/">\n<img alt="Map"></a>', " [![Map]()](http://site.test/)"),
    ],
)
def test_links_and_images_are_kept_and_absolute(html, markdown):
    sentence = "There is more on this matter in ({}), which we recommend."
    assert markdown_of(f"<p>{sentence.format(html)}</p>") == sentence.format(markdown)


def test_a_link_keeps_its_place_where_chinese_lines_are_joined():
    html = '<p>本办法自发布之日起施行，\n  详见<a href="/a">实施\n细则</a>\n及其附件的说明。</p>'
    assert markdown_of(html).endswith("施行，详见[实施细则](http://site.test/a)及其附件的说明。")


def test_an_image_that_stands_alone_is_kept_only_in_the_main_text():
    figure = '<figure><img src="/m.png" alt="A map"><figcaption>The river</figcaption></figure>'
    menu = '<nav><img src="/l.png" alt="Logo"><a href="/">Home</a></nav>'
    page = read_page(f"{menu}<main><p>{LEAD}</p>{figure}<p>{LEAD}</p></main>")
    assert page.markdown == f"{LEAD}\n\n![A map](http://site.test/m.png)\n\n{LEAD}"


def test_a_local_file_gives_no_local_link():
    html = '<p>There is more on this matter in <a href="b.html">the next file</a> of the set.</p>'
    assert "](" not in markdown_of(html, "file:///home/someone/a.html")
