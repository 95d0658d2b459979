//! Draws the charts.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Blue, vermilion and green, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

/// An SVG with a point for each field and prime. A row is a prime's bits, and the microseconds of each field.
pub fn ladder_times(names: [&str; 3], rows: &[(f64, [f64; 3])]) -> Result<String> {
    let (fewest, most) = rows.iter().fold((f64::MAX, 0.0f64), |(low, high), row| (low.min(row.0), high.max(row.0)));
    let longest = rows.iter().flat_map(|row| row.1).fold(0.0, f64::max);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (860, 480)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption("One 256-bit Montgomery ladder (lower is better)", ("sans-serif", 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(fewest - 10.0..most + 10.0, 0.0..longest * 1.05)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 16))
            .x_desc("Bits of the prime")
            .y_desc("Microseconds")
            .x_label_formatter(&|bits| format!("{bits:.0}"))
            .y_label_formatter(&|time| format!("{time:.0}"))
            .draw()?;
        // From the top down, as the points usually lie.
        for field in [1, 2, 0] {
            let style = COLOURS[field].filled();
            chart
                .draw_series(rows.iter().map(|(bits, times)| Circle::new((*bits, times[field]), 3, style)))?
                .label(names[field])
                .legend(move |(x, y)| Circle::new((x + 10, y), 4, style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 16))
            .background_style(WHITE)
            .border_style(BLACK.mix(0.3))
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}

/// An SVG with a bar for each row: our time over the best peer's.
pub fn ratios(rows: &[(String, f64)]) -> Result<String> {
    let (count, longest) = (rows.len() as f64, rows.iter().map(|(_, ratio)| *ratio).fold(1.2, f64::max));
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (860, 110 + 17 * rows.len() as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption("Our time over the best peer's (below 1, we are faster)", ("sans-serif", 22))
            .margin(12)
            .margin_left(170)
            .x_label_area_size(30)
            .build_cartesian_2d(0.0..longest * 1.08, 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 16))
            .draw()?;
        let text = |side| TextStyle::from(("sans-serif", 15)).pos(Pos::new(side, VPos::Center));
        for (place, (label, ratio)) in rows.iter().enumerate() {
            let (y, colour) = (count - place as f64 - 0.5, COLOURS[usize::from(*ratio > 1.0)]);
            chart.draw_series([Rectangle::new([(0.0, y - 0.36), (*ratio, y + 0.36)], colour.filled())])?;
            let [(start, height), (end, _)] = [0.0, ratio.max(1.0)].map(|x| chart.backend_coord(&(x, y)));
            area.draw_text(label, &text(HPos::Right), (start - 8, height))?;
            area.draw_text(&format!("{ratio:.2}"), &text(HPos::Left), (end + 6, height))?;
        }
        chart.draw_series([PathElement::new([(1.0, 0.0), (1.0, count)], BLACK)])?;
        area.present()?;
    }
    Ok(svg)
}

/// A bad path should show at once, not after minutes of work.
pub fn ensure_writable(path: &Path) -> Result<()> {
    let opened = File::options().append(true).create(true).open(path);
    opened.map(drop).with_context(|| format!("cannot write {}", path.display()))
}
