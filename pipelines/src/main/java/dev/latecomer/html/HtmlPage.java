package dev.latecomer.html;

import dev.latecomer.problem.Words;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** One page with no script and no outside reference. Every text that it is given is escaped. */
public final class HtmlPage {
  private static final String STYLE =
      """
      body{font:15px/1.5 system-ui,sans-serif;color:#1d2733;background:#fff;max-width:940px;margin:32px auto;padding:0 20px}
      h1{font-size:26px;margin:0 0 12px}h2{font-size:17px;margin:30px 0 8px}p{margin:6px 0}
      .lead{font-size:18px;background:#eef4fb;border-left:4px solid #2f6fb3;padding:12px 16px;margin:12px 0}
      .warn{background:#fdf3e3;border-left:4px solid #d98a00;padding:8px 16px}
      .tiles{display:flex;flex-wrap:wrap;gap:10px;margin:16px 0}.tiles div{flex:1;border:1px solid #dde3ea;border-radius:6px;padding:8px 12px;color:#566270;font-size:13px;white-space:nowrap}
      .tiles b{display:block;font-size:21px;color:#1d2733}
      .scroll{overflow-x:auto}table{border-collapse:collapse;width:100%;font-size:13px;font-variant-numeric:tabular-nums}
      th,td{text-align:right;padding:4px 8px;border-bottom:1px solid #e6eaef}th{color:#566270}th:first-child,td:first-child{text-align:left;overflow-wrap:anywhere}
      pre{background:#f4f6f8;padding:12px;white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px}
      .note{color:#566270;font-size:13px}.part{font-size:21px;margin-top:48px}.text{text-align:left;overflow-wrap:anywhere}
      .figure{white-space:nowrap}.total td{font-weight:700;border-top:2px solid #1d2733}h1,p{overflow-wrap:anywhere}
      .facts{display:flex;flex-wrap:wrap;gap:0 20px;font-size:13px;overflow-wrap:anywhere}.facts b{color:#566270;font-weight:400}
      .pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(320px,100%),1fr));gap:0 32px;break-inside:avoid}.group td{font-weight:700;background:#f4f6f8}
      .sign{display:flex;gap:24px;margin-top:56px;break-inside:avoid}.sign div{flex:1;border-top:1px solid #1d2733;color:#566270;font-size:13px}
      @media screen and (max-width:600px){body{margin:16px auto;padding:0 12px}th,td{padding:4px}table{font-size:12px}.text{min-width:6.5em}.tiles div{flex-basis:35%;padding:8px}.tiles b{font-size:17px}
      .few tr{display:flex;flex-wrap:wrap;border-bottom:1px solid #e6eaef}.few td,.few th{flex:1;border:0;padding:2px}
      .few .text{flex-basis:100%;box-sizing:border-box}.few .text:has(+.text),.few .text+.text{flex-basis:50%}.few .total{border-top:2px solid #1d2733}
      .few .text:empty{display:none}.few .text[colspan]{flex-basis:65%}.pair .few .text{flex-basis:40%;display:block}.few .group{background:#f4f6f8}}
      @media print{body{margin:0;max-width:none;font-size:11px;line-height:1.25;print-color-adjust:exact}.scroll{overflow:visible}h2{break-after:avoid;font-size:13px;margin:10px 0 2px}
      h1{font-size:20px;margin:0 0 4px}p{margin:3px 0}.lead{font-size:14px;padding:6px 12px;margin:6px 0}.warn{padding:3px 12px}.note,.facts{font-size:10px}
      .tiles{margin:6px 0}.tiles div{padding:3px 8px;font-size:10px}.tiles b{font-size:14px}.unprinted{display:none}.long{columns:2;column-gap:20px}
      .scroll:has(+.sign){columns:1}.scroll:has(+.sign) thead{display:none}.scroll:has(+.sign) tbody{display:block;columns:2}.scroll:has(+.sign) tr{display:grid;grid-template-columns:2fr 3fr}
      table{font-size:10px}.long table{font-size:9px}th,td{padding:1px 4px}.sign{margin-top:40px;font-size:10px}tr,thead,svg,.tiles{break-inside:avoid}.group{break-after:avoid}}
      svg{width:100%;height:auto}svg text{font-size:12px;fill:#566270}
      """;
  private static final int LONGEST_CELL = 300;
  private static final int FEW_FIGURES = 4;
  private static final int FEW_COLUMNS = 3;
  private static final int MANY_ROWS = 16;

  private final StringBuilder html = new StringBuilder();

  public HtmlPage(String title) {
    this(title, "");
  }

  /** One that the browser fetches again at this pace. */
  public static HtmlPage live(String title, int seconds) {
    return new HtmlPage(title, "<meta http-equiv=\"refresh\" content=\"" + seconds + "\">");
  }

  private HtmlPage(String title, String head) {
    html.append(
            "<!doctype html>\n"
                + "<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\""
                + " content=\"width=device-width,initial-scale=1\">")
        .append(head)
        .append(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src"
                + " 'unsafe-inline'\"><title>")
        .append(escape(title))
        .append("</title><style>")
        .append(STYLE)
        .append("</style>");
    element("h1", "", title);
  }

  public static String escape(String text) {
    return StringEscapeUtils.escapeHtml4(Words.harmless(text));
  }

  public void element(String tag, String style, String text) {
    String styled = style.isEmpty() ? tag : tag + " class=\"" + style + "\"";
    html.append("<" + styled + ">" + escape(text) + "</" + tag + ">\n");
  }

  /** The main finding, which stands out. */
  public void lead(String text) {
    element("p", "lead", text);
  }

  public void warn(String text) {
    element("p", "warn", text);
  }

  /** Small print. */
  public void note(String text) {
    element("p", "note", text);
  }

  /** Labels and values in turn. One with no value is left out. */
  public void facts(String... labelsAndValues) {
    html.append("<div class=\"facts\">");
    for (int i = 0; i < labelsAndValues.length; i += 2) {
      if (!labelsAndValues[i + 1].isEmpty()) {
        html.append(
            "<span><b>"
                + escape(labelsAndValues[i])
                + ":</b> "
                + escape(labelsAndValues[i + 1])
                + "</span>\n");
      }
    }
    html.append("</div>\n");
  }

  /** Holds what {@code content} adds. The sections in a "pair" stand side by side if they fit. */
  public void section(String style, Runnable content) {
    html.append("<section class=\"" + style + "\">");
    content.run();
    html.append("</section>\n");
  }

  /** Labels and figures in turn. */
  public void tiles(String... labelsAndFigures) {
    html.append("<div class=\"tiles\">");
    for (int i = 0; i < labelsAndFigures.length; i += 2) {
      html.append(
          "<div><b>"
              + escape(labelsAndFigures[i + 1])
              + "</b>"
              + escape(labelsAndFigures[i])
              + "</div>");
    }
    html.append("</div>\n");
  }

  public void chart(String title, Drawing chart) {
    element("h2", "", title);
    html.append("<svg role=\"img\" aria-label=\"" + escape(title) + "\"");
    html.append(" viewBox=\"" + chart.viewBox() + "\">" + chart.svg() + "</svg>\n");
  }

  public void table(Table table) {
    table(table, 1, false);
  }

  /**
   * The first columns are text, and the rest figures. A short row, of a name and a figure, heads
   * those under it.
   */
  public void table(Table table, int textColumns, boolean endsWithTotal) {
    if (table.rows().isEmpty()) {
      return;
    }
    element("h2", "", table.title());
    // On a phone, a few figures fit if they have a line of their own under the text.
    boolean hasFew = table.headings().size() - textColumns <= FEW_FIGURES;
    boolean printsInTwoColumns = hasFew && textColumns == 1 && table.rows().size() > MANY_ROWS;
    html.append("<div class=\"scroll" + (printsInTwoColumns ? " long" : "") + "\"><table")
        .append(hasFew && table.headings().size() > FEW_COLUMNS ? " class=\"few\"" : "")
        .append("><thead><tr>");
    IntStream.range(0, table.headings().size())
        .forEach(i -> element("th", i < textColumns ? "text" : "", table.headings().get(i)));
    html.append("</thead>");
    for (int index = 0; index < table.rows().size(); index++) {
      List<String> row = table.rows().get(index);
      boolean isTotal = endsWithTotal && index == table.rows().size() - 1;
      int missing = table.headings().size() - row.size();
      html.append(isTotal ? "<tr class=\"total\">" : missing > 0 ? "<tr class=\"group\">" : "<tr>");
      for (int i = 0; i < row.size(); i++) {
        String cell = row.get(i);
        html.append(i < textColumns - missing ? "<td class=\"text\"" : "<td class=\"figure\"")
            .append(i == 0 && missing > 0 ? " colspan=\"" + (missing + 1) + "\">" : ">")
            .append(
                escape(
                    cell.length() > LONGEST_CELL ? cell.substring(0, LONGEST_CELL) + "..." : cell))
            .append("</td>\n");
      }
    }
    html.append("</table></div>\n");
  }

  /** Lines to write on. */
  public void signatures(String... labels) {
    html.append("<div class=\"sign\">");
    Stream.of(labels).forEach(label -> element("div", "", label));
    html.append("</div>\n");
  }

  public String html() {
    return html + "</html>\n";
  }
}
