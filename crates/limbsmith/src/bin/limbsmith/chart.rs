//! Draws groups of horizontal bars as SVG.

const SIGNATURE: &str = "<!-- Drawn by limbsmith bench. -->";
/// Okabe and Ito's palette, which the colour-blind can tell apart.
const COLOURS: [&str; 8] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555"];

const MARGIN: usize = 20;
const ROW: usize = 18;
const GAP: usize = 12;
/// A generous width for one character.
const CHARACTER: usize = 8;
const LONGEST_BAR: usize = 480;

pub struct Bar {
    pub length: f64,
    pub label: String,
}

/// Bars on a scale of their own, since an inversion takes a thousand times as long as an addition.
pub struct Panel {
    pub title: String,
    pub bars: Vec<Bar>,
}

pub fn is_ours(text: &str) -> bool {
    text.contains(SIGNATURE)
}

/// `legend` names the bars of each panel, in order.
pub fn draw(title: &str, legend: &[String], panels: &[Panel]) -> String {
    let start = MARGIN + widest(panels.iter().map(|panel| &panel.title)) + GAP;
    let labels = widest(panels.iter().flat_map(|panel| &panel.bars).map(|bar| &bar.label));
    let text_width = widest(legend.iter()).max(title.chars().count() * (CHARACTER + 1));
    let width = (start + LONGEST_BAR + labels).max(2 * MARGIN + text_width) + MARGIN;

    let mut body = text(MARGIN, MARGIN, r#" font-size="15" font-weight="bold""#, title);
    let mut y = MARGIN + ROW;
    body += &text(MARGIN, y, r##" fill="#666""##, "Shorter is better. Each function has its own scale.");
    y += ROW + GAP;
    for (series, name) in legend.iter().enumerate() {
        body += &(rectangle(MARGIN, y, 14.0, series) + &text(MARGIN + 20, y, "", name));
        y += ROW;
    }
    for panel in panels {
        y += GAP;
        body += &text(MARGIN, y, r#" font-weight="bold""#, &panel.title);
        let longest = panel.bars.iter().map(|bar| bar.length).fold(f64::MIN_POSITIVE, f64::max);
        for (series, bar) in panel.bars.iter().enumerate() {
            let length = (LONGEST_BAR as f64 * bar.length / longest).max(1.0);
            body += &(rectangle(start, y, length, series) + &text(start + length as usize + 6, y, "", &bar.label));
            y += ROW;
        }
    }
    let height = y + MARGIN;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"13\">\n{SIGNATURE}\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> usize {
    texts.map(|text| text.chars().count() * CHARACTER).max().unwrap_or(0)
}

/// Text in the row whose top is `y`.
fn text(x: usize, y: usize, attributes: &str, text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ");
    format!("<text x=\"{x}\" y=\"{}\"{attributes}>{escaped}</text>\n", y + 12)
}

fn rectangle(x: usize, y: usize, width: f64, series: usize) -> String {
    let colour = COLOURS[series % COLOURS.len()];
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width:.1}\" height=\"{}\" fill=\"{colour}\"/>\n", ROW - 3)
}
