create function calibrate(float8) returns float8
    language python immutable as 'udfs.py', 'calibrate';

select device, probe, avg(calibrate(raw)) as mean_level, max(calibrate(raw)) as peak
from (
    select device, site, 'temp_1' as probe, temp_1 as raw from readings
    union all select device, site, 'temp_2' as probe, temp_2 as raw from readings
    union all select device, site, 'temp_3' as probe, temp_3 as raw from readings
    union all select device, site, 'temp_4' as probe, temp_4 as raw from readings
    union all select device, site, 'humidity_1' as probe, humidity_1 as raw from readings
    union all select device, site, 'humidity_2' as probe, humidity_2 as raw from readings
    union all select device, site, 'humidity_3' as probe, humidity_3 as raw from readings
    union all select device, site, 'humidity_4' as probe, humidity_4 as raw from readings
    union all select device, site, 'pressure_1' as probe, pressure_1 as raw from readings
    union all select device, site, 'pressure_2' as probe, pressure_2 as raw from readings
    union all select device, site, 'pressure_3' as probe, pressure_3 as raw from readings
    union all select device, site, 'pressure_4' as probe, pressure_4 as raw from readings) probes
where raw is not null and site = 'plant_b' and probe like 'temp%'
group by device, probe
order by device, probe;
