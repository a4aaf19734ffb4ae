//! The bar chart that the README shows.

const COLOURS: [&str; 4] = ["#1565c0", "#ef8f00", "#7a7a7a", "#b9b9b9"];
const TITLE: &str = "Typed samples on one thread, in MB/s";

/// An SVG image with a group of bars for each workload, and in it a bar for each side that has a speed.
pub fn draw(sides: &[&str], workloads: &[(&str, [f64; 4])]) -> String {
    let (height, fastest) = (44 + 66 * workloads.len(), workloads.iter().flat_map(|row| row.1).fold(0.0, f64::max));
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" font-family="sans-serif" font-size="12">"#
        ),
        format!(r#"<title>{TITLE}</title><rect width="720" height="{height}" fill="white"/>"#),
        format!(r#"<text x="10" y="22" font-size="15" font-weight="bold">{TITLE}</text>"#),
    ];
    let mut bar = |(x, y): (usize, usize), width: usize, colour: &str, label: &str| {
        lines.push(format!(r#"<rect x="{x}" y="{y}" width="{width}" height="12" fill="{colour}"/>"#));
        lines.push(format!(r#"<text x="{}" y="{}">{label}</text>"#, x + width + 4, y + 10));
    };
    for (position, (side, colour)) in sides.iter().zip(COLOURS).enumerate() {
        bar((350 + 90 * position, 11), 12, colour, side);
        for (group, (_, speeds)) in workloads.iter().enumerate().filter(|(_, (_, speeds))| !speeds[position].is_nan()) {
            let (speed, y) = (speeds[position], 42 + 66 * group + 14 * position);
            bar((86, y), (580.0 * speed / fastest) as usize, colour, &format!("{speed:.0}"));
        }
    }
    for (group, (name, _)) in workloads.iter().enumerate() {
        lines.push(format!(r#"<text x="78" y="{}" text-anchor="end">{name}</text>"#, 73 + 66 * group));
    }
    lines.join("\n") + "\n</svg>\n"
}
