create function browser_of(text) returns text
    language python immutable as 'udfs.py', 'browser_of';
create function section_of(text) returns text
    language python immutable as 'udfs.py', 'section_of';
create function source_of(text) returns text
    language python immutable as 'udfs.py', 'source_of';

select section, browser, source, count(*) as hits, avg(latency_ms) as mean_latency
from (select *, browser_of(agent) as browser, section_of(url) as section, source_of(url) as source from access_log) log
where status >= 500 and method = 'GET'
group by section, browser, source
order by section, browser, source;
