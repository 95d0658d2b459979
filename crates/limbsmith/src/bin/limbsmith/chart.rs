//! Draws groups of horizontal bars as SVG.

use plotters::prelude::*;

const SIGNATURE: &str = "<!-- Drawn by limbsmith bench. -->";
const ROW: i32 = 18;
const MARGIN: i32 = 20;
/// A generous width for one character.
const CHARACTER: i32 = 8;
const LONGEST_BAR: i32 = 480;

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
pub fn draw(title: &str, legend: &[String], panels: &[Panel]) -> Result<String, Box<dyn std::error::Error>> {
    let rows = 3 + legend.len() + panels.iter().map(|panel| 1 + panel.bars.len()).sum::<usize>();
    let texts = legend.iter().map(String::as_str).chain([title]);
    let width = texts.map(|text| CHARACTER * text.len() as i32).fold(2 * LONGEST_BAR, i32::max) + 2 * MARGIN;
    let mut svg = String::new();
    {
        let area =
            SVGBackend::with_string(&mut svg, (width as u32, (ROW * (rows as i32 + 2)) as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let style = TextStyle::from(("sans-serif", 16));
        let text = |text: &str, x, row| area.draw_text(text, &style, (x, ROW * row));
        let bar = |series, x, row, length, label: &str| {
            let corners = [(x, ROW * row), (x + length, ROW * (row + 1) - 3)];
            area.draw(&Rectangle::new(corners, Palette99::pick(series).filled()))?;
            text(label, x + length + 6, row)
        };
        text(title, MARGIN, 1)?;
        text("Shorter is better. Each function has its own scale.", MARGIN, 2)?;
        (4..)
            .zip(legend.iter().enumerate())
            .try_for_each(|(row, (series, name))| bar(series, MARGIN, row, 14, name))?;
        let start = MARGIN + panels.iter().map(|panel| CHARACTER * panel.title.len() as i32).max().unwrap_or(0) + ROW;
        let mut row = 4 + legend.len() as i32;
        for panel in panels {
            row += 1;
            text(&panel.title, MARGIN, row)?;
            let longest = panel.bars.iter().map(|bar| bar.length).fold(f64::MIN_POSITIVE, f64::max);
            for (series, Bar { length, label }) in panel.bars.iter().enumerate() {
                bar(series, start, row, (f64::from(LONGEST_BAR) * length / longest).max(1.0) as i32, label)?;
                row += 1;
            }
        }
        area.present()?;
    }
    Ok(format!("{svg}{SIGNATURE}\n"))
}
